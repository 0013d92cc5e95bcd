"""Scores by exact match of span and label, as in the CoNLL shared tasks."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from sidelight.document import Document
from sidelight.metrics.alignment import EntityKey, align_entities, count_differing_words
from sidelight.metrics.pairing import pair_documents

logger = logging.getLogger(__name__)


def compute_ratio(numerator: int, denominator: int) -> float:
    """Return the quotient, or 0 if `denominator` is 0."""
    return numerator / denominator if denominator else 0.0


@dataclass(frozen=True)
class Counts:
    """Entity counts, and the scores that follow from them as fractions."""

    gold_count: int = 0
    predicted_count: int = 0
    correct_count: int = 0

    @property
    def precision(self) -> float:
        return compute_ratio(self.correct_count, self.predicted_count)

    @property
    def recall(self) -> float:
        return compute_ratio(self.correct_count, self.gold_count)

    @property
    def f1(self) -> float:
        return compute_ratio(2 * self.correct_count, self.gold_count + self.predicted_count)

    def to_json(self) -> dict[str, float]:
        return {
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
            "gold": self.gold_count,
            "predicted": self.predicted_count,
            "correct": self.correct_count,
        }


@dataclass(frozen=True)
class MacroAverage:
    """Unweighted means over labels."""

    precision: float = 0.0
    recall: float = 0.0
    f1: float = 0.0

    def to_json(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1}


@dataclass(frozen=True)
class Scores:
    """Counts for each label that occurs in the gold data or the predictions."""

    labels: Mapping[str, Counts]

    @property
    def micro(self) -> Counts:
        rows = self.labels.values()
        return Counts(
            gold_count=sum(row.gold_count for row in rows),
            predicted_count=sum(row.predicted_count for row in rows),
            correct_count=sum(row.correct_count for row in rows),
        )

    @property
    def macro(self) -> MacroAverage:
        rows = self.labels.values()
        if not rows:
            return MacroAverage()
        return MacroAverage(
            precision=fmean(row.precision for row in rows),
            recall=fmean(row.recall for row in rows),
            f1=fmean(row.f1 for row in rows),
        )

    def to_json(self) -> dict[str, Any]:
        labels = {label: counts.to_json() for label, counts in self.labels.items()}
        return {"micro": self.micro.to_json(), "macro": self.macro.to_json(), "labels": labels}


def score_entity_keys(pairs: Iterable[tuple[Sequence[EntityKey], Sequence[EntityKey]]]) -> Scores:
    """Score the gold and predicted entity keys of each document."""
    gold_counts: Counter[str] = Counter()
    predicted_counts: Counter[str] = Counter()
    correct_counts: Counter[str] = Counter()
    for gold_keys, predicted_keys in pairs:
        gold_counts.update(key.label for key in gold_keys)
        predicted_counts.update(key.label for key in predicted_keys)
        correct_counts.update(key.label for key in set(gold_keys).intersection(predicted_keys))
    labels = sorted(gold_counts.keys() | predicted_counts.keys())
    return Scores(
        {label: Counts(gold_counts[label], predicted_counts[label], correct_counts[label]) for label in labels}
    )


def score_documents(gold: Iterable[Document], predicted: Iterable[Document]) -> Scores:
    """Score `predicted` against `gold`. Raise SidelightError if the two do not hold the same documents."""
    pairs = pair_documents(list(gold), list(predicted))
    scores = score_entity_keys(align_entities(*pair) for pair in pairs)
    differing_count = sum(count_differing_words(*pair) for pair in pairs)
    if differing_count:
        logger.warning(
            "%s words are spelt differently in the gold and predicted files; they were compared by word index.",
            f"{differing_count:,}",
        )
    return scores
