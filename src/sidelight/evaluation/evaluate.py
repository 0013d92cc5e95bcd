"""Evaluation of a tagger on gold documents."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from sidelight.document import Document
from sidelight.evaluation.error_analysis import ERROR_KINDS, TaggingError, find_errors
from sidelight.evaluation.link_scores import LinkScores, score_links
from sidelight.metrics import Scores, score_documents
from sidelight.progress import track_progress

logger = logging.getLogger(__name__)

MAX_LISTED_LABEL_COUNT = 10


class TrainingLookup(Protocol):
    """Membership tests on a model's training data."""

    def contains_sentence(self, text: str, /) -> bool: ...

    def contains_mention(self, text: str, /) -> bool: ...


class DocumentTagger(Protocol):
    """The part of `sidelight.inference.Tagger` that evaluation uses."""

    @property
    def labels(self) -> Collection[str]: ...

    @property
    def training_record(self) -> TrainingLookup | None: ...

    def tag_documents(self, documents: Iterable[Document], /) -> Iterator[Document]: ...


@dataclass(frozen=True)
class Evaluation:
    """Scores and errors.

    Attributes:
        seen: Scores over the gold and predicted mentions whose text is a mention in the training data.
        unseen: Scores over the other mentions. Both are None if the model has no training record.
        duplicate_sentence_count: The number of sentences that are in the training data, or None likewise.
        linking: None if the gold has no identifiers.
    """

    scores: Scores
    errors: tuple[TaggingError, ...]
    seen: Scores | None = None
    unseen: Scores | None = None
    duplicate_sentence_count: int | None = None
    linking: LinkScores | None = None

    @property
    def error_counts(self) -> dict[str, int]:
        counts = Counter(error.kind for error in self.errors)
        return {kind: counts[kind] for kind in ERROR_KINDS}

    def to_json(self, include_errors: bool = False) -> dict[str, Any]:
        """Return the keys of `Scores.to_json`, and one for each other result that is available."""
        extras = {
            "seen": self.seen and self.seen.micro.to_json(),
            "unseen": self.unseen and self.unseen.micro.to_json(),
            "duplicate_sentences": self.duplicate_sentence_count,
            "linking": self.linking and self.linking.to_json(),
            "error_counts": self.error_counts,
            "errors": [error.to_json() for error in self.errors] if include_errors else None,
        }
        return self.scores.to_json() | {key: value for key, value in extras.items() if value is not None}


def _format_labels(labels: Collection[str]) -> str:
    names = sorted(labels)[:MAX_LISTED_LABEL_COUNT]
    return ", ".join(names) + (f" and {len(labels) - len(names)} more" if len(labels) > len(names) else "")


def _warn_of_unknown_labels(gold: Sequence[Document], model_labels: Collection[str]) -> None:
    gold_labels = {entity.label for document in gold for entity in document.entities}
    if unknown_labels := gold_labels.difference(model_labels):
        logger.warning(
            "The model's labels (%s) do not include the gold labels %s, so %s. "
            "Rename or drop them with --label-map OLD=NEW or OLD=O.",
            _format_labels(model_labels),
            _format_labels(unknown_labels),
            "every score is 0" if unknown_labels == gold_labels else "those entities cannot be correct",
        )


def _tag_without_gold(tagger: DocumentTagger, gold: Sequence[Document]) -> list[Document]:
    """Tag each document with no entities, and with no sentence boundaries that the input did not give."""
    inputs = (replace(item, entities=(), sentences=item.sentences if item.is_tokenised else ()) for item in gold)
    predicted = []
    with track_progress("Tagging", len(gold)) as advance_progress:
        for document in tagger.tag_documents(inputs):
            predicted.append(document)
            advance_progress(1)
    return predicted


def _count_duplicate_sentences(predicted: Sequence[Document], record: TrainingLookup) -> int:
    is_duplicate = [record.contains_sentence(sentence.text) for item in predicted for sentence in item.sentences]
    if duplicate_count := sum(is_duplicate):
        logger.warning(
            "%s of the %s gold sentences have duplicates in the training data, which can inflate the scores.",
            f"{duplicate_count:,}",
            f"{len(is_duplicate):,}",
        )
    return duplicate_count


def _filter_mentions(documents: Iterable[Document], record: TrainingLookup, is_seen: bool) -> Iterator[Document]:
    for document in documents:
        entities = (entity for entity in document.entities if record.contains_mention(entity.text) == is_seen)
        yield replace(document, entities=tuple(entities))


def evaluate_tagger(tagger: DocumentTagger, gold_documents: Iterable[Document]) -> Evaluation:
    """Tag the text of `gold_documents` and compare the result with their entities."""
    gold = list(gold_documents)
    _warn_of_unknown_labels(gold, tagger.labels)
    predicted = _tag_without_gold(tagger, gold)
    pairs = list(zip(gold, predicted, strict=True))
    errors = tuple(error for pair in pairs for error in find_errors(*pair))
    evaluation = Evaluation(score_documents(gold, predicted), errors, linking=score_links(pairs))
    record = tagger.training_record
    if record is None:
        return evaluation
    seen, unseen = (
        score_documents(_filter_mentions(gold, record, is_seen), _filter_mentions(predicted, record, is_seen))
        for is_seen in (True, False)
    )
    duplicate_count = _count_duplicate_sentences(predicted, record)
    return replace(evaluation, seen=seen, unseen=unseen, duplicate_sentence_count=duplicate_count)
