"""Hashes of a model's training sentences and mentions, by which evaluation finds overlap with the gold data."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from sidelight.artifacts.array_file import map_arrays, write_arrays
from sidelight.document import Document
from sidelight.retrieval.hashing import hash_duplicate_key


@dataclass(frozen=True)
class TrainingRecord:
    sentence_keys: np.ndarray
    mention_keys: np.ndarray

    @classmethod
    def from_documents(cls, documents: Sequence[Document]) -> Self:
        sentences = [hash_duplicate_key(sentence.text) for document in documents for sentence in document.sentences]
        mentions = [hash_duplicate_key(entity.text) for document in documents for entity in document.entities]
        return cls(np.unique(np.array(sentences, np.uint64)), np.unique(np.array(mentions, np.uint64)))

    def merge(self, other: "TrainingRecord | None") -> Self:
        if other is None:
            return self
        sentence_keys = np.union1d(self.sentence_keys, other.sentence_keys)
        return type(self)(sentence_keys, np.union1d(self.mention_keys, other.mention_keys))

    def contains_sentence(self, text: str) -> bool:
        return _contains_key(self.sentence_keys, text)

    def contains_mention(self, text: str) -> bool:
        return _contains_key(self.mention_keys, text)

    def save(self, path: Path) -> None:
        write_arrays(path, {"sentence_keys": self.sentence_keys, "mention_keys": self.mention_keys})

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**map_arrays(path))


def _contains_key(sorted_keys: np.ndarray, text: str) -> bool:
    key = np.uint64(hash_duplicate_key(text))
    return bool(sorted_keys.searchsorted(key, "right") > sorted_keys.searchsorted(key, "left"))
