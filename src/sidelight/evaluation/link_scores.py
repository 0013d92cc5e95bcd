"""Linking accuracy."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sidelight.document import Document
from sidelight.gazetteer.training_links import get_identifier
from sidelight.metrics.scores import compute_ratio


@dataclass(frozen=True)
class LinkScores:
    """Of the gold entities with an identifier: all, those whose span was predicted, and those also linked correctly."""

    gold_count: int
    found_count: int
    correct_count: int

    @property
    def accuracy(self) -> float:
        return compute_ratio(self.correct_count, self.found_count)

    @property
    def recall(self) -> float:
        return compute_ratio(self.correct_count, self.gold_count)

    def to_json(self) -> dict[str, float]:
        return {
            "accuracy": self.accuracy,
            "recall": self.recall,
            "gold": self.gold_count,
            "found": self.found_count,
            "correct": self.correct_count,
        }


def split_identifiers(kb_id: str | None) -> set[str]:
    """Return the parts of a composite identifier such as `D1|D2` or `D1+D2`."""
    return set(filter(None, map(str.strip, re.split(r"[|+]", kb_id or ""))))


def _remove_prefixes(identifiers: set[str], other_identifiers: set[str]) -> set[str]:
    return {bare if (bare := item.partition(":")[2]) in other_identifiers else item for item in identifiers}


def is_same_link(gold_id: str, predicted_id: str | None) -> bool:
    """Compare as sets of identifiers. One side may omit a namespace prefix such as `OMIM:`."""
    gold, predicted = split_identifiers(gold_id), split_identifiers(predicted_id)
    return _remove_prefixes(gold, predicted) == _remove_prefixes(predicted, gold)


def score_links(pairs: Iterable[tuple[Document, Document]]) -> LinkScores | None:
    """Score (gold, predicted) documents with equal texts. Return None if the gold has no identifiers."""
    gold_count = found_count = correct_count = 0
    for gold, predicted in pairs:
        predicted_ids = {(entity.start, entity.end): entity.kb_id for entity in predicted.entities}
        for entity in gold.entities:
            if gold_id := get_identifier(entity):
                gold_count += 1
                found_count += (entity.start, entity.end) in predicted_ids
                correct_count += is_same_link(gold_id, predicted_ids.get((entity.start, entity.end)))
    return LinkScores(gold_count, found_count, correct_count) if gold_count else None
