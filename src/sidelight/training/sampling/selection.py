"""Greedy selection of the candidates that cover the most expected errors per annotated word.

A candidate's value is the sum, over its distinct words, of the word's expected error, its density in the pool and its
novelty. Novelty falls with each selected or labelled candidate that has the word, so values only decrease, and lazy
evaluation (Minoux 1978) gives exactly the greedy order.
"""

import heapq
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sidelight.retrieval.hashing import normalize_term

# The cost of opening a task, in words. Without it, fragments of one or two words rank first.
TASK_COST = 10
DENSITY_EXPONENT = 0.3
SELECTED_DECAY = 0.3
LABELLED_EXPONENT = 0.5


class ScoredWords(NamedTuple):
    """A candidate's words, and [word]: the weight of each, which is high where a tagger is likely to be wrong."""

    words: Sequence[str]
    weights: np.ndarray


def normalize_words(words: Iterable[str]) -> list[str]:
    return [normalize_term(word) for word in words]


def select_candidates(candidates: Sequence[ScoredWords], labelled_counts: Mapping[str, int], count: int) -> list[int]:
    """Return the indices of at most `count` candidates, the most valuable first."""
    vocabulary: dict[str, int] = {}
    rows = [_merge_repeated_words(candidate, vocabulary) for candidate in candidates]
    if not vocabulary:
        return list(range(min(count, len(candidates))))
    word_values = np.bincount(np.concatenate([word_ids for word_ids, _ in rows])) ** DENSITY_EXPONENT
    word_values /= np.array([1 + labelled_counts.get(word, 0) for word in vocabulary]) ** LABELLED_EXPONENT

    def compute_priority(index: int) -> tuple[float, int]:
        word_ids, weights = rows[index]
        return -float(weights @ word_values[word_ids]) / (len(candidates[index].words) + TASK_COST), index

    heap = sorted(map(compute_priority, range(len(rows))))
    selected: list[int] = []
    while heap and len(selected) < count:
        _, index = heapq.heappop(heap)
        priority = compute_priority(index)
        if heap and priority > heap[0]:
            heapq.heappush(heap, priority)
        else:
            selected.append(index)
            word_values[rows[index][0]] *= SELECTED_DECAY
    return selected


def _merge_repeated_words(candidate: ScoredWords, vocabulary: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the ids of the distinct words and the maximum weight of each. New words are added to `vocabulary`."""
    weights: dict[int, float] = {}
    for word, weight in zip(normalize_words(candidate.words), candidate.weights.tolist(), strict=True):
        word_id = vocabulary.setdefault(word, len(vocabulary))
        weights[word_id] = max(weight, weights.get(word_id, 0.0))
    return np.fromiter(weights, np.int64), np.fromiter(weights.values(), np.float64)
