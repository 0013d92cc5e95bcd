"""The pieces of a tagged document that the renderers display."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import attrgetter

from sidelight.document import Context, Document, Entity
from sidelight.errors import format_location


def select_entities(document: Document, start: int, end: int) -> Sequence[Entity]:
    """Return the entities that start in the range from `start` to `end`."""
    first, last = (bisect_left(document.entities, offset, key=attrgetter("start")) for offset in (start, end))
    return document.entities[first:last]


def split_at_entities(document: Document, start: int, end: int) -> Iterator[tuple[str, Entity | None]]:
    """Yield consecutive pieces of `document.text[start:end]`, each with its entity or None."""
    for entity in select_entities(document, start, end):
        yield document.text[start : entity.start], None
        yield document.text[entity.start : entity.end], entity
        start = entity.end
    yield document.text[start:end], None


def format_context(context: Context) -> str:
    if context.source is None:
        return context.text
    return f"{context.text} ({format_location(context.source, context.line)})"
