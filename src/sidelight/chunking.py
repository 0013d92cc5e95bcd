"""Division of a stream into chunks of bounded size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def split_into_chunks(
    items: Iterable[Item], get_size: Callable[[Item], int], target_size: int, max_count: int | None = None
) -> Iterator[list[Item]]:
    """Yield consecutive items in lists that end once they reach `target_size` in total, or hold `max_count` items."""
    chunk: list[Item] = []
    size = 0
    for item in items:
        chunk.append(item)
        size += get_size(item)
        if size >= target_size or len(chunk) == max_count:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
