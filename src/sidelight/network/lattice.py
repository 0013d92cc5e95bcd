"""Exact inference in a linear-chain CRF, batched over sentences, in O(words × tags) memory.

Emissions are [word, tag], with the words of all sentences on one axis. Transitions are [tag + 1, tag + 1]: the last
index is the sentence boundary, and an illegal transition is -inf.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

# Limits the ratio of two emission potentials, so that a product of two still fits float64.
_MIN_LOG_POTENTIAL = -250.0
_MAX_VITERBI_ELEMENTS = 2**22


class _TimeMajorLayout:
    """Orders words by their index in the sentence, longest sentence first, so that each step is a contiguous slice."""

    def __init__(self, lengths: Sequence[int]) -> None:
        length_array = np.asarray(lengths)
        self.ends = np.cumsum(length_array)
        self.starts = self.ends - length_array
        steps = np.arange(self.ends[-1]) - np.repeat(self.starts, length_array)
        self.order = np.lexsort((-np.repeat(length_array, length_array), steps))
        self.inverse_order = np.argsort(self.order)
        self.last_rows = self.inverse_order[self.ends - 1]
        bounds = list(pairwise([0, *np.cumsum(np.bincount(steps)).tolist()]))
        self.first_step = slice(*bounds[0])
        self.step_pairs = [
            (slice(previous_start, previous_start + end - start), slice(start, end))
            for (previous_start, _), (start, end) in pairwise(bounds)
        ]


def _compute_prefix_scores(emissions: np.ndarray, transitions: np.ndarray, layout: _TimeMajorLayout) -> np.ndarray:
    """Return [word, tag] in the order of `layout`: the best score from the sentence's start up to each word and tag."""
    scores = emissions[layout.order].astype(np.float64)
    incoming = np.ascontiguousarray(transitions[:-1, :-1].T, np.float64)
    row_limit = max(1, _MAX_VITERBI_ELEMENTS // incoming.size)
    scores[layout.first_step] += transitions[-1, :-1]
    for previous, current in layout.step_pairs:
        for start in range(0, current.stop - current.start, row_limit):
            rows = slice(start, start + row_limit)
            scores[current][rows] += (scores[previous][rows, None, :] + incoming).max(axis=2)
    return scores


def compute_margins(emissions: np.ndarray, transitions: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
    """Return [word]: the score of the best path minus that of the best path with another tag at this word."""
    if emissions.shape[1] == 1:
        return np.full(len(emissions), np.inf)
    layout, reversed_layout = _TimeMajorLayout(lengths), _TimeMajorLayout(lengths[::-1])
    prefix_scores = _compute_prefix_scores(emissions, transitions, layout)[layout.inverse_order]
    suffix_scores = _compute_prefix_scores(emissions[::-1], transitions.T, reversed_layout)
    max_marginals = np.sort(prefix_scores + suffix_scores[reversed_layout.inverse_order[::-1]] - emissions, axis=1)
    return max_marginals[:, -1] - max_marginals[:, -2]


def find_best_tags(emissions: np.ndarray, transitions: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
    """Return [word]: the tags of each sentence's best path (Viterbi)."""
    layout = _TimeMajorLayout(lengths)
    scores, incoming = _compute_prefix_scores(emissions, transitions, layout), transitions[:-1, :-1].T
    tags = np.zeros(len(scores), np.int64)
    tags[layout.last_rows] = (scores[layout.last_rows] + transitions[:-1, -1]).argmax(axis=1)
    for previous, current in reversed(layout.step_pairs):
        tags[previous] = (scores[previous] + incoming[tags[current]]).argmax(axis=1)
    return tags[layout.inverse_order]


class Posterior:
    """The distribution over tag sequences, by the forward-backward algorithm with per-word scaling.

    Attributes:
        log_partitions: [sentence]
        marginals: [word, tag]
    """

    def __init__(self, emissions: np.ndarray, transitions: np.ndarray, lengths: Sequence[int]) -> None:
        layout = _TimeMajorLayout(lengths)
        self._transitions = np.exp(transitions.astype(np.float64))
        inner = self._transitions[:-1, :-1].copy()
        maxima = emissions.max(axis=1, keepdims=True).astype(np.float64)
        potentials = np.exp(np.maximum(emissions - maxima, _MIN_LOG_POTENTIAL))
        potentials[layout.starts] *= self._transitions[-1, :-1]
        potentials[layout.ends - 1] *= self._transitions[:-1, -1]
        potentials = potentials[layout.order]

        forward, scales = potentials.copy(), np.empty_like(maxima)
        for previous, current in [(None, layout.first_step), *layout.step_pairs]:
            if previous is not None:
                forward[current] *= forward[previous] @ inner
            scales[current] = forward[current].sum(axis=1, keepdims=True)
            forward[current] /= scales[current]
        potentials /= scales
        backward = np.ones_like(forward)
        for previous, current in reversed(layout.step_pairs):
            backward[previous] = (potentials[current] * backward[current]) @ inner.T

        self._forward, self._backward, self._potentials = (
            array[layout.inverse_order] for array in (forward, backward, potentials)
        )
        self._is_first = np.zeros(len(emissions) + 1, bool)
        self._is_first[layout.starts] = self._is_first[-1] = True
        self.log_partitions = np.add.reduceat((np.log(scales[layout.inverse_order]) + maxima)[:, 0], layout.starts)
        self.marginals = self._forward * self._backward

    def compute_transition_counts(self) -> np.ndarray:
        """Return [tag + 1, tag + 1]: the expected count of each transition, summed over sentences."""
        rows = np.flatnonzero(~self._is_first)
        counts = np.zeros_like(self._transitions)
        counts[:-1, :-1] = self._forward[rows - 1].T @ (self._potentials[rows] * self._backward[rows])
        counts *= self._transitions
        counts[-1, :-1] = self.marginals[self._is_first[:-1]].sum(axis=0)
        counts[:-1, -1] = self.marginals[self._is_first[1:]].sum(axis=0)
        return counts

    def compute_span_probability(self, start: int, tags: np.ndarray, continues: np.ndarray) -> float:
        """Return the probability that the words from `start` have `tags` and that no neighbour extends the entity."""
        end = start + len(tags)
        inner = self._transitions[:-1, :-1]
        factors = [self._potentials[np.arange(start, end), tags], inner[tags[:-1], tags[1:]]]
        if not self._is_first[start]:
            factors.append([self._forward[start - 1] @ (inner[:, tags[0]] * ~continues[:, tags[0]])])
        if not self._is_first[end]:
            factors.append([(inner[tags[-1]] * ~continues[tags[-1]]) @ (self._potentials[end] * self._backward[end])])
        with np.errstate(divide="ignore"):
            return min(1.0, float(np.exp(np.log(np.concatenate(factors)).sum())))
