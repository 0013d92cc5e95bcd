"""The spans of a text that are removed."""

from collections.abc import Iterable
from typing import NamedTuple


class Mention(NamedTuple):
    """`name` decides the pseudonym. It omits the improbable words at the span's edges, such as a title."""

    start: int
    end: int
    label: str
    name: str


def merge_mentions(mentions: Iterable[Mention]) -> list[Mention]:
    """Return the unions of overlapping mentions, in text order. Each has the label of its longest, first name."""
    merged: list[Mention] = []
    for mention in sorted(mentions, key=lambda item: item.start):
        if merged and mention.start < merged[-1].end:
            previous = merged[-1]
            longest = max(previous, mention, key=lambda item: len(item.name))
            merged[-1] = longest._replace(start=previous.start, end=max(previous.end, mention.end))
        else:
            merged.append(mention)
    return merged
