"""A weighted query, and the BM25 formulas. Terms are unigrams and bigrams, and a term counts once in a passage."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

K1, B = 1.2, 0.75


def compute_idf(passage_counts: np.ndarray, corpus_size: int) -> np.ndarray:
    return np.log1p((corpus_size - passage_counts + 0.5) / (passage_counts + 0.5))


@dataclass(frozen=True, slots=True)
class WeightedQuery:
    """A passage's score is the sum of the `weights` of its terms, times its length factor.

    Attributes:
        posting_ranges: [term, shard, 2], from `Corpus.find_posting_ranges`.
        is_required: A candidate holds at least one of these terms.
        excluded_key: The duplicate key that no candidate has.
        min_word_count: A shorter passage is scored as if it had this length.
        covers_each_term: Whether each required term needs candidates of its own, even if they score low.
    """

    posting_ranges: np.ndarray
    weights: np.ndarray
    is_required: np.ndarray
    excluded_key: np.uint64
    mean_word_count: float
    min_word_count: float = 0.0
    covers_each_term: bool = False

    def select_terms(self, terms: np.ndarray) -> Self:
        ranges, weights, is_required = self.posting_ranges[terms], self.weights[terms], self.is_required[terms]
        return replace(self, posting_ranges=ranges, weights=weights, is_required=is_required)

    def compute_length_factors(self, word_counts: np.ndarray) -> np.ndarray:
        lengths = np.maximum(word_counts, self.min_word_count)
        return (K1 + 1) / (1 + K1 * (1 - B + B * lengths / max(self.mean_word_count, 1)))
