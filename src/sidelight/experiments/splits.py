"""A dataset's three splits, as the planner and each worker process read them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from sidelight.chunking import split_into_chunks
from sidelight.document import Document, Sentence
from sidelight.experiments.records import Statistics
from sidelight.features.spans import iterate_labelled_sentences
from sidelight.formats import ReadOptions, read_documents
from sidelight.training.dataset import Dataset, read_dataset


@dataclass(frozen=True)
class DataSource:
    """`paths` maps a split to its file and may lack dev. `key` is a checksum of the files and of the other fields."""

    key: str
    paths: dict[str, Path] = field(compare=False)
    options: ReadOptions = field(compare=False)
    max_sentences: int | None


@dataclass(frozen=True)
class Splits:
    """Segmented documents. `statistics` describes the files, before `max_sentences` applies."""

    dataset: Dataset
    test: list[Document]
    statistics: Statistics

    @property
    def documents(self) -> list[Document]:
        return self.dataset.train + self.dataset.dev + self.test


def list_sentences(documents: Sequence[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in document.sentences]


def _sample_documents(documents: list[Document], sentence_count: int | None) -> list[Document]:
    if sentence_count is None:
        return documents
    shuffled = random.Random(0).sample(documents, len(documents))
    return next(split_into_chunks(shuffled, lambda document: len(document.sentences), sentence_count), [])


def sample_labelled_sentences(documents: list[Document], sentence_count: int | None) -> list[Document]:
    """Return the sentences that have entities, or a seeded sample of them, each as a document of its own."""
    labelled = [
        replace(document, sentences=(sentence,), entities=tuple(entities))
        for document in documents
        for sentence, entities in iterate_labelled_sentences(document)
        if entities
    ]
    return _sample_documents(labelled, sentence_count)


@lru_cache(maxsize=4)
def read_splits(source: DataSource) -> Splits:
    dataset = read_dataset([source.paths["train"]], source.paths.get("dev"), source.options, seed=0)
    test = [
        replace(document, sentences=tuple(dataset.segmenter.split_sentences(document)))
        for document in read_documents(source.paths["test"], source.options)
    ]
    parts = dataset.train, dataset.dev, test
    statistics = Statistics(
        sentence_counts=[len(list_sentences(part)) for part in parts],
        tag_count=len(dataset.labels) + 1,
        mean_length=sum(len(sentence.word_spans) for sentence in dataset.sentences) / len(dataset.sentences),
    )
    train, dev, test = (_sample_documents(part, source.max_sentences) for part in parts)
    return Splits(replace(dataset, train=train, dev=dev), test, statistics)
