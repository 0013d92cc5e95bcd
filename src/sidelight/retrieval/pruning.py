"""Selection of the few passages of a shard that are worth a full score."""

import math
from dataclasses import dataclass
from operator import itemgetter
from typing import Self

import numpy as np

from sidelight.retrieval.query import WeightedQuery
from sidelight.retrieval.shard import Shard

# The posting budget is 5 × passages ** 0.6: 8,200 for 226,000 passages, and 52,000 for five million.
_BUDGET_FACTOR, _BUDGET_EXPONENT = 5, 0.6
_BUDGET_PER_SURVIVOR = 20
_MIN_CANDIDATE_COUNT = 48
_CANDIDATES_PER_TERM = 16
_KEPT_SHARE = 0.6
_MAX_SORTED_SCORES = 256
# The share of the unread terms' weight that a passage is assumed to hold.
_UNREAD_WEIGHT_SHARE = 0.25
# Integer weights add exactly, so passages with the same terms tie. The low bits make each term's weight distinct.
_WEIGHT_SCALE, _TERM_BITS = 1024, 6


def find_nearest_postings(postings: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return one of the sorted, non-empty `postings` for each of `indices`: the index itself if it is among them."""
    return postings.take(postings.searchsorted(indices), mode="clip")


def select_best_rows(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the rows of the `count` highest scores in ascending order. A tie goes to the lower row."""
    if len(scores) <= count:
        return np.arange(len(scores))
    if len(scores) <= _MAX_SORTED_SCORES:
        rows = (-scores).argsort(kind="stable")[:count]
    else:
        threshold = np.partition(scores, -count)[-count]
        rows = np.concatenate([(scores > threshold).nonzero()[0], (scores == threshold).nonzero()[0][:count]])[:count]
    rows.sort(kind="stable")
    return rows


@dataclass(frozen=True, slots=True)
class _PartialScores:
    """The distinct passages of some posting lists, with the sum and the maximum of each one's term weights."""

    indices: np.ndarray
    sums: np.ndarray
    maxima: np.ndarray

    @classmethod
    def from_postings(cls, posting_lists: list[np.ndarray], weights: np.ndarray) -> Self:
        pairs = np.empty((sum(map(len, posting_lists)), 2), "<u4")
        pairs[:, 0] = weights.astype(np.uint32).repeat([len(postings) for postings in posting_lists])
        np.concatenate(posting_lists, out=pairs[:, 1])
        pairs.view("<u8").ravel().sort(kind="stable")  # By passage, then by weight. Timsort merges the sorted runs.
        is_last = np.ones(len(pairs), bool)
        np.not_equal(pairs[1:, 1], pairs[:-1, 1], out=is_last[:-1])
        ends = is_last.nonzero()[0]
        totals = pairs[:, 0].cumsum(dtype=np.uint32).take(ends)  # An overflow cancels in the differences.
        sums = totals.copy()
        sums[1:] -= totals[:-1]
        maxima, indices = pairs.take(ends, axis=0).T
        return cls(indices, sums, maxima)


def _narrow_candidates(
    indices: np.ndarray, sums: np.ndarray, factors: np.ndarray, terms: list[tuple[int, np.ndarray]], count: int
) -> np.ndarray:
    """Add each (weight, postings) of `terms` to `sums`, heaviest first, and drop the worst passages after each."""
    for weight, postings in sorted(terms, key=itemgetter(0), reverse=True):
        if len(indices) <= count:
            break
        sums = sums + (find_nearest_postings(postings, indices) == indices) * float(weight)
        rows = select_best_rows(sums * factors, max(count, int(len(indices) * _KEPT_SHARE)))
        indices, sums, factors = indices[rows], sums[rows], factors[rows]
    return indices[select_best_rows(sums * factors, count)]


def select_candidates(shard: Shard, query: WeightedQuery, posting_lists: list[np.ndarray], top_k: int) -> np.ndarray:
    """Return the sorted indices of the passages that probably score best.

    The terms with the most weight per posting are read, up to a budget, and give their passages a partial score. The
    best of those passages are looked up in the postings of the unread terms.
    """
    count = max(_MIN_CANDIDATE_COUNT, 2 * top_k)
    budget = max(math.ceil(_BUDGET_FACTOR * len(shard) ** _BUDGET_EXPONENT), _BUDGET_PER_SURVIVOR * count)
    lengths = np.array([len(postings) for postings in posting_lists])
    weights = np.ceil(query.weights * _WEIGHT_SCALE).astype(np.int64) << _TERM_BITS | np.arange(len(lengths))
    order = (lengths / weights).argsort(kind="stable")
    read_count = lengths[order].cumsum().searchsorted(budget, side="right")
    read_terms, unread_terms = order[:read_count].tolist(), order[read_count:].tolist()
    read_lists, read_weights = [posting_lists[term] for term in read_terms], weights[order[:read_count]]
    if unread_terms and sum(map(len, read_lists)) < count:
        read_lists.append(posting_lists[unread_terms[0]][:budget])
        read_weights = np.append(read_weights, 0)
    partial = _PartialScores.from_postings(read_lists, read_weights)
    unread = [(int(weights[term]), posting_lists[term]) for term in unread_terms]
    factors = query.compute_length_factors(shard.arrays["word_counts"].take(partial.indices).astype(np.float32))
    estimates = (partial.sums.astype(np.float32) + _UNREAD_WEIGHT_SHARE * sum(weight for weight, _ in unread)) * factors

    keys, survivor_count = shard.arrays["duplicate_keys"], max(budget // _BUDGET_PER_SURVIVOR, 4 * count)
    rows = select_best_rows(estimates, survivor_count)
    if (keys.take(partial.indices[rows]) == query.excluded_key).any():  # Only then are all keys worth reading.
        rows = (keys.take(partial.indices) != query.excluded_key).nonzero()[0]
        rows = rows[select_best_rows(estimates[rows], survivor_count)]
    candidates = [_narrow_candidates(partial.indices[rows], partial.sums[rows], factors[rows], unread, count)]
    for term in query.is_required.nonzero()[0].tolist() if query.covers_each_term else ():
        if term in unread_terms or lengths[term] <= _CANDIDATES_PER_TERM:
            candidates.append(posting_lists[term][:_CANDIDATES_PER_TERM])
        else:
            rows = (partial.maxima == int(weights[term])).nonzero()[0]
            candidates.append(partial.indices[rows[select_best_rows(estimates[rows], _CANDIDATES_PER_TERM)]])
    return np.unique(np.concatenate(candidates))
