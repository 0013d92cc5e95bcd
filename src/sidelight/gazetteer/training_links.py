"""The identifiers that a training set gives to its mentions."""

from collections import Counter
from collections.abc import Iterable
from typing import TypedDict

from sidelight.document import Document, Entity

_UNLINKED_MARKERS = frozenset({"", "-", "-1", "NIL"})


class TrainingLink(TypedDict):
    """How often a mention has one label and identifier. Models store these as JSON."""

    text: str
    label: str
    kb_id: str
    count: int


def get_identifier(entity: Entity) -> str | None:
    """Return the entity's `kb_id`, or None if it is absent or a marker for no concept, such as PubTator's `-1`."""
    kb_id = (entity.kb_id or "").strip()
    return None if kb_id in _UNLINKED_MARKERS else kb_id


def collect_training_links(documents: Iterable[Document]) -> list[TrainingLink]:
    """Count the gold entities that have a `kb_id`. The result holds their texts, so it is part of the user's data."""
    counts = Counter(
        (entity.text, entity.label, kb_id)
        for document in documents
        for entity in document.entities
        if (kb_id := get_identifier(entity))
    )
    return [
        TrainingLink(text=text, label=label, kb_id=kb_id, count=count)
        for (text, label, kb_id), count in sorted(counts.items())
    ]
