"""Input flags: indices of learned embeddings that are added to a word's subwords. Stored models depend on them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from sidelight.gazetteer import Gazetteer, GazetteerMatch
from sidelight.retrieval.corpus import Corpus
from sidelight.retrieval.hashing import hash_term
from sidelight.segmentation import split_terms

CASE_COLUMN, CONTEXT_COLUMN, CORPUS_COLUMN, NAME_WORD_COLUMN, MATCH_COLUMN, MATCH_LABEL_COLUMN = range(6)
COLUMN_COUNT = 6

CONTEXT_FLAG, SHARED_CONTEXT_FLAG, SHARED_SENTENCE_FLAG = 1, 2, 3
_CAPITALIZATION_EDGES = (0.1, 0.3, 0.6, 0.85)
_NAME_COUNT_EDGES = (1, 3, 10, 100)
_FIRST_CORPUS_FLAG = 4
_FIRST_NAME_WORD_FLAG = _FIRST_CORPUS_FLAG + len(_CAPITALIZATION_EDGES) + 2
_FIRST_MATCH_FLAG = _FIRST_NAME_WORD_FLAG + len(_NAME_COUNT_EDGES) + 1
_FIRST_LABEL_FLAG = _FIRST_MATCH_FLAG + 4
_CASE_FLAG_COUNT = 3


def count_flags(labels: Sequence[str], has_case_flags: bool) -> int:
    return _FIRST_LABEL_FLAG + len(labels) + _CASE_FLAG_COUNT * has_case_flags


def get_flag_rows(old_labels: Sequence[str], labels: Sequence[str]) -> list[int]:
    """Return, for each flag of a model with `old_labels`, its index in a model with `labels`."""
    label_rows = [_FIRST_LABEL_FLAG + labels.index(label) for label in old_labels]
    return [*range(_FIRST_LABEL_FLAG), *label_rows, *range(count_flags(labels, False), count_flags(labels, True))]


def compute_case_flags(words: Sequence[str], first_flag: int) -> list[int]:
    """Flag each word that has a capital: as capitalised, as all capitals, or as mixed case."""
    return [
        0 if word.lower() == word else first_flag + (0 if word.istitle() else 1 if word.isupper() else 2)
        for word in words
    ]


def hash_words(words: Sequence[str]) -> np.ndarray:
    """Return the index's hash of each word, which is 0 for punctuation. A compound stands for its longest term."""
    return np.array(
        [hash_term(word if word.isalnum() else max(split_terms(word) or ["."], key=len)) for word in words], np.uint32
    )


def compute_capitalization_rates(word_hashes: np.ndarray, corpus: Corpus) -> np.ndarray:
    """Return the smoothed rate at which `corpus` capitalises each word. Only a word that it lacks has the rate 0."""
    counts, capitalized_counts = corpus.get_case_counts(word_hashes).T
    return (counts > 0) * (capitalized_counts + 0.4) / (counts + 1)


def compute_corpus_flags(word_hashes: np.ndarray, corpus: Corpus) -> np.ndarray:
    """Flag each word as absent from the corpus, or by the rate at which the corpus capitalises it."""
    rates = compute_capitalization_rates(word_hashes, corpus)
    buckets = 1 + np.digitize(rates, _CAPITALIZATION_EDGES)
    return np.where(word_hashes, _FIRST_CORPUS_FLAG + buckets * (rates > 0), 0)


class GazetteerFlagger:
    def __init__(self, gazetteer: Gazetteer, labels: Sequence[str]) -> None:
        self._gazetteer = gazetteer
        self._label_flags = {label: flag for flag, label in enumerate(labels, _FIRST_LABEL_FLAG)}

    @cached_property
    def _name_counts(self) -> Counter[int]:
        names = (entry.name for entry in self._gazetteer.entries if entry.mode != "blocked")
        return Counter(hash_term(term) for name in names for term in split_terms(name))

    def compute_name_word_flags(self, word_hashes: np.ndarray) -> np.ndarray:
        """Flag each word by the number of names that hold it, which also marks names that the gazetteer lacks."""
        counts = [self._name_counts[value] for value in word_hashes.tolist()]
        return np.where(word_hashes, _FIRST_NAME_WORD_FLAG + np.digitize(counts, _NAME_COUNT_EDGES), 0)

    def set_match_flags(self, flags: np.ndarray, match: GazetteerMatch) -> None:
        """Flag the first and the other words of `match`, with its letter case and its label if it has only one."""
        flags[match.start : match.end, MATCH_COLUMN] = _FIRST_MATCH_FLAG + 2 * match.is_exact_case + 1
        flags[match.start, MATCH_COLUMN] -= 1
        if len(match.labels) == 1:
            flags[match.start : match.end, MATCH_LABEL_COLUMN] = self._label_flags.get(match.labels[0], 0)
