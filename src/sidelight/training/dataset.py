"""Reading, validation and splitting of the labelled data."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sidelight.artifacts.manifest import compute_json_checksum
from sidelight.document import MAX_LABEL_COUNT, Document, Sentence
from sidelight.errors import SidelightError
from sidelight.formats import ReadOptions, read_documents
from sidelight.inference.training_record import TrainingRecord
from sidelight.retrieval.hashing import hash_duplicate_key
from sidelight.segmentation import Segmenter, fit_segmenter

logger = logging.getLogger(__name__)

MIN_SENTENCE_COUNT = 10
MIN_DEV_ENTITY_COUNT = 50
_HELD_OUT_SHARE = 0.1
_MAX_HELD_OUT_SENTENCES = 2000


@dataclass(frozen=True)
class Dataset:
    """Segmented documents. Those of `train` are segmented around their entities, those of `dev` without seeing them."""

    train: list[Document]
    dev: list[Document]
    segmenter: Segmenter

    @property
    def labels(self) -> list[str]:
        return sorted(count_labels(self.train))

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for document in self.train for sentence in document.sentences]

    @property
    def dev_sentence_count(self) -> int:
        return sum(len(document.sentences) for document in self.dev)

    @property
    def can_select_settings(self) -> bool:
        return count_labels(self.dev).total() >= MIN_DEV_ENTITY_COUNT


def count_labels(documents: Iterable[Document]) -> Counter[str]:
    return Counter(entity.label for document in documents for entity in document.entities)


def compute_data_checksum(documents: Iterable[Document]) -> str:
    return compute_json_checksum([compute_json_checksum(repr(document)) for document in documents])


def read_dataset(
    train_paths: Sequence[Path],
    dev_path: Path | None,
    options: ReadOptions,
    seed: int,
    seen_record: TrainingRecord | None = None,
) -> Dataset:
    """Without `dev_path`, documents are held out, but none that has a sentence of `seen_record`."""
    train = [document for path in train_paths for document in read_documents(path, options)]
    sentence_lists = [Segmenter().split_sentences(document) for document in train]
    _check_training_data(", ".join(map(str, train_paths)), sum(map(len, sentence_lists)), count_labels(train))
    if dev_path is None:
        unseen_counts = {
            index: len(sentences)
            for index, sentences in enumerate(sentence_lists)
            if not (seen_record and any(seen_record.contains_sentence(item.text) for item in sentences))
        }
        train, dev = _hold_out_documents(train, unseen_counts, seed)
    else:
        dev = list(read_documents(dev_path, options))
    if missing_labels := sorted(count_labels(dev).keys() - count_labels(train).keys()):
        logger.warning("The dev data has labels that the training data lacks: %s.", ", ".join(missing_labels))
    segmenter = fit_segmenter(train)
    return Dataset(
        [replace(document, sentences=tuple(segmenter.split_annotated_sentences(document))) for document in train],
        [replace(document, sentences=tuple(segmenter.split_sentences(document))) for document in dev],
        segmenter,
    )


def _check_training_data(source: str, sentence_count: int, label_counts: Counter[str]) -> None:
    if sentence_count < MIN_SENTENCE_COUNT:
        raise SidelightError(
            f"{source} has {sentence_count} sentences. Give at least {MIN_SENTENCE_COUNT} to train on."
        )
    if not label_counts:
        raise SidelightError(f"{source} has no entities. Label at least one, or select the column with --tag-column.")
    if len(label_counts) > MAX_LABEL_COUNT:
        raise SidelightError(
            f"{source} has {len(label_counts):,} labels, and the limit is {MAX_LABEL_COUNT:,}. "
            "Merge labels with --label-map, or select the column with --tag-column."
        )


def _hold_out_documents(
    documents: list[Document], sentence_counts: dict[int, int], seed: int
) -> tuple[list[Document], list[Document]]:
    """Return train and dev. Duplicate documents stay together, and each label keeps most of its entities in train.

    `sentence_counts` has the index of each document that may be held out.
    """
    indices_by_key = defaultdict(list)
    for index, document in enumerate(documents):
        indices_by_key[hash_duplicate_key(document.text)].append(index)
    groups = list(indices_by_key.values())
    random.Random(seed).shuffle(groups)
    groups = [group for group in groups if all(index in sentence_counts for index in group)]
    target_count = min(_HELD_OUT_SHARE * sum(sentence_counts.values()), _MAX_HELD_OUT_SENTENCES)
    spare_counts = Counter({label: (count - 1) // 2 for label, count in count_labels(documents).items()})
    held_out_indices: set[int] = set()
    held_out_count = 0
    for group in groups:
        group_count = sum(sentence_counts[index] for index in group)
        label_counts = count_labels(documents[index] for index in group)
        is_spare = all(count <= spare_counts[label] for label, count in label_counts.items())
        if held_out_count < target_count and held_out_count + group_count <= 2.5 * target_count and is_spare:
            held_out_indices.update(group)
            held_out_count += group_count
            spare_counts.subtract(label_counts)
    logger.info("No --dev was given: %d of %d documents are held out.", len(held_out_indices), len(documents))
    train = [document for index, document in enumerate(documents) if index not in held_out_indices]
    return train, [documents[index] for index in sorted(held_out_indices)]
