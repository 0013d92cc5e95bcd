"""Classification of a tagger's errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from sidelight.document import Document, Entity

ErrorKind = Literal["missed", "spurious", "wrong_boundary", "wrong_label"]

ERROR_KINDS: tuple[ErrorKind, ...] = get_args(ErrorKind)
EXCERPT_MARGIN = 30


@dataclass(frozen=True, slots=True)
class TaggingError:
    """A gold entity, a predicted entity, or an overlapping pair that differs. `line` is the document's first line."""

    kind: ErrorKind
    gold: Entity | None
    predicted: Entity | None
    excerpt: str
    source: str
    line: int | None
    document_id: str | None

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "file": self.source,
            "line": self.line,
            "id": self.document_id,
            "gold": _serialise_entity(self.gold),
            "predicted": _serialise_entity(self.predicted),
            "excerpt": self.excerpt,
        }


def _serialise_entity(entity: Entity | None) -> dict[str, Any] | None:
    if entity is None:
        return None
    return {"start": entity.start, "end": entity.end, "text": entity.text, "label": entity.label}


def _pair_overlapping(
    gold: Sequence[Entity], predicted: Sequence[Entity]
) -> Iterator[tuple[Entity | None, Entity | None]]:
    """Yield each overlapping pair, and with None each entity that overlaps nothing, in text order."""
    gold_index = predicted_index = 0
    last_gold = last_predicted = None
    while gold_index < len(gold) or predicted_index < len(predicted):
        left = gold[gold_index] if gold_index < len(gold) else None
        right = predicted[predicted_index] if predicted_index < len(predicted) else None
        if left and right and left.start < right.end and right.start < left.end:
            yield left, right
            last_gold, last_predicted = left, right
        if left and (right is None or left.end <= right.end):
            if left is not last_gold:
                yield left, None
            gold_index += 1
        else:
            if right is not last_predicted:
                yield None, right
            predicted_index += 1


def _classify_pair(gold: Entity | None, predicted: Entity | None) -> ErrorKind | None:
    if gold is None:
        return "spurious"
    if predicted is None:
        return "missed"
    if (gold.start, gold.end) != (predicted.start, predicted.end):
        return "wrong_boundary"
    return "wrong_label" if gold.label != predicted.label else None


def find_errors(gold: Document, predicted: Document) -> Iterator[TaggingError]:
    """Yield the errors of `predicted`, which has the text of `gold`. A wrong boundary may have a wrong label too."""
    for pair in _pair_overlapping(gold.entities, predicted.entities):
        if kind := _classify_pair(*pair):
            start = min(entity.start for entity in pair if entity)
            end = max(entity.end for entity in pair if entity)
            excerpt = gold.text[max(start - EXCERPT_MARGIN, 0) : end + EXCERPT_MARGIN]
            yield TaggingError(kind, *pair, excerpt, gold.source, gold.line, gold.id)
