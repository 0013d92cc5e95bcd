"""An immutable part of a corpus: passages, their origins, and an inverted index of their unigrams and bigrams."""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np
import xxhash

from sidelight.artifacts.array_file import map_arrays
from sidelight.document import Passage
from sidelight.retrieval.hashing import encode_text, hash_bigrams, hash_duplicate_key, hash_term, hash_text
from sidelight.segmentation.terms import split_indexed_terms

Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class Shard:
    """Arrays in memory, or mapped from the file `path`. `name` is derived from the passages and their origins."""

    name: str
    arrays: Arrays
    path: Path | None = None

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path.stem, map_arrays(path), path)

    def __len__(self) -> int:
        return len(self.arrays["lines"])

    @cached_property
    def sources(self) -> list[str]:
        return json.loads(self.arrays["sources"].tobytes())

    @property
    def is_original_layout(self) -> bool:
        """Whether the shard lacks `text_hashes` and `total_word_count`, as those that Sidelight 0.1.0 stored do."""
        return "text_hashes" not in self.arrays

    def count_words(self) -> int:
        return int(self.arrays["word_counts" if self.is_original_layout else "total_word_count"].sum())

    def get_text_hashes(self) -> np.ndarray:
        """Return the passages' `hash_text` values in ascending order."""
        return _compute_text_hashes(self.iterate_texts()) if self.is_original_layout else self.arrays["text_hashes"]

    def get_text(self, index: int) -> str:
        start, end = self.arrays["text_offsets"][index : index + 2].tolist()
        return str(self.arrays["text"].data[start:end], "utf-8", "surrogatepass")

    def get_origin(self, index: int) -> tuple[str, int]:
        """Return the source and the line."""
        return self.sources[self.arrays["source_indices"].item(index)], self.arrays["lines"].item(index)

    def get_passage(self, index: int) -> Passage:
        return Passage(self.get_text(index), *self.get_origin(index))

    def iterate_texts(self) -> Iterator[str]:
        return map(self.get_text, range(len(self)))

    def find_posting_ranges(self, term_hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the start and end in `arrays["postings"]` of each term's sorted passage indices."""
        rows, is_found = find_rows(self.arrays["term_hashes"], term_hashes)
        offsets = self.arrays["posting_offsets"]
        return offsets[rows].astype(np.int64), offsets[rows + is_found].astype(np.int64)

    def get_case_counts(self, term_hashes: np.ndarray) -> np.ndarray:
        """Return [term, 2]: the occurrences after a passage's first word, and those of them that are capitalised."""
        rows, is_found = find_rows(self.arrays["case_hashes"], term_hashes)
        counts = np.zeros((len(term_hashes), 2), np.int64)
        counts[is_found] = self.arrays["case_counts"][rows[is_found]]
        return counts


def find_rows(sorted_hashes: np.ndarray, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the insertion index of each of `hashes` in `sorted_hashes`, and whether it is there."""
    rows = sorted_hashes.searchsorted(hashes)
    is_found = rows < len(sorted_hashes)
    is_found[is_found] = sorted_hashes[rows[is_found]] == hashes[is_found]
    return rows, is_found


def _compute_text_hashes(texts: Iterable[str]) -> np.ndarray:
    return np.sort(np.fromiter(map(hash_text, texts), np.uint64))


def build_passage_arrays(passages: Sequence[Passage]) -> tuple[str, Arrays]:
    """Return the shard's name and the arrays that hold `passages`."""
    encoded_texts = [encode_text(passage.text) for passage in passages]
    source_indices: defaultdict[str, int] = defaultdict(count().__next__)
    arrays: Arrays = {
        "text": np.frombuffer(b"".join(encoded_texts), np.uint8),
        "text_offsets": np.cumsum([0, *map(len, encoded_texts)]).astype(np.uint32),
        "lines": np.array([passage.line for passage in passages], np.uint32),
        "source_indices": np.array([source_indices[passage.source] for passage in passages], np.uint32),
        "sources": np.frombuffer(json.dumps(list(source_indices)).encode(), np.uint8),
    }
    digest = xxhash.xxh3_64()
    for values in arrays.values():
        digest.update(values.data)
    return f"shard-{digest.hexdigest()}", arrays


def build_search_arrays(passages: Sequence[Passage]) -> Arrays:
    """Return the text hashes, the duplicate keys, the passage lengths in words, the case counts and the postings."""
    vocabulary: defaultdict[str, int] = defaultdict(count().__next__)
    term_ids, term_counts = array("I"), array("I")
    for passage in passages:
        terms = split_indexed_terms(passage.text)
        term_ids.extend(map(vocabulary.__getitem__, terms))
        term_counts.append(len(terms))
    vocabulary_hashes = np.fromiter(map(hash_term, vocabulary), np.uint32, len(vocabulary))
    ids = np.frombuffer(term_ids, np.uint32)
    passage_indices = np.repeat(np.arange(len(passages), dtype=np.uint32), term_counts)
    has_previous = passage_indices[1:] == passage_indices[:-1]
    is_capitalized = np.array([term[0].isupper() for term in vocabulary], bool)
    inner_counts = np.bincount(ids[1:][has_previous], minlength=len(vocabulary))
    case_hashes, rows = np.unique(vocabulary_hashes, return_inverse=True)
    case_counts = [np.bincount(rows, inner_counts), np.bincount(rows, inner_counts * is_capitalized)]
    return {
        "duplicate_keys": np.array([hash_duplicate_key(passage.text) for passage in passages], np.uint64),
        "text_hashes": _compute_text_hashes(passage.text for passage in passages),
        "word_counts": np.frombuffer(term_counts, np.uint32),
        "total_word_count": np.array([len(ids)], np.uint64),
        "case_hashes": case_hashes,
        "case_counts": np.stack(case_counts, axis=1).astype(np.uint32),
        **_build_postings(vocabulary_hashes[ids], passage_indices, has_previous),
    }


def _build_postings(hashes: np.ndarray, passage_indices: np.ndarray, has_previous: np.ndarray) -> Arrays:
    pairs = np.concatenate([hashes, hash_bigrams(hashes)[has_previous]], dtype=np.uint64)
    pairs <<= np.uint64(32)
    pairs |= np.concatenate([passage_indices, passage_indices[1:][has_previous]])
    pairs.sort()
    pairs = pairs[mark_run_starts(pairs)]
    postings = pairs.astype(np.uint32)
    pairs >>= np.uint64(32)
    starts = np.flatnonzero(mark_run_starts(pairs))
    return {
        "term_hashes": pairs[starts].astype(np.uint32),
        "posting_offsets": np.append(starts, len(pairs)).astype(np.uint32),
        "postings": postings,
    }


def mark_run_starts(values: np.ndarray) -> np.ndarray:
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start
