"""The passages that the inverted index proposes for a query."""

from dataclasses import dataclass

import numpy as np

from sidelight.retrieval.corpus import Corpus
from sidelight.retrieval.pruning import find_nearest_postings, select_best_rows, select_candidates
from sidelight.retrieval.query import WeightedQuery
from sidelight.retrieval.shard import Shard

MAX_QUERY_TERMS = 64
_POSTING_BUDGET = 512
_MIN_POSTINGS_PER_TERM = 32
# Scores are summed again in another order, which can reorder ties.
_EXHAUSTIVE_MARGIN = 64


@dataclass(frozen=True, slots=True)
class Candidates:
    """Passages in corpus order. `holds_term` is [passage, term]."""

    indices: np.ndarray
    holds_term: np.ndarray
    length_factors: np.ndarray


def _select_by_rarest_terms(query: WeightedQuery, posting_lists: list[np.ndarray]) -> np.ndarray:
    """Return all passages of the rarest terms, up to `_POSTING_BUDGET`, and the first of each other required term."""
    counts = np.array([len(postings) for postings in posting_lists])
    order = counts.argsort(kind="stable")
    is_whole = np.empty(len(counts), bool)
    is_whole[order] = counts[order].cumsum() <= _POSTING_BUDGET
    limits = np.where(is_whole, counts, query.is_required * _MIN_POSTINGS_PER_TERM).tolist()
    return np.unique(np.concatenate([postings[:limit] for postings, limit in zip(posting_lists, limits, strict=True)]))


def _select_exhaustively(shard: Shard, query: WeightedQuery, posting_lists: list[np.ndarray], top_k: int) -> np.ndarray:
    """Sum every posting. Lengths are read only for passages whose sum can beat the rarest terms' best passages."""
    sums, count = np.zeros(len(shard), np.float32), top_k + _EXHAUSTIVE_MARGIN
    for term in query.is_required.nonzero()[0]:
        np.add.at(sums, posting_lists[term], np.float32(query.weights[term]))
    has_required_term = sums > 0
    for term in (~query.is_required).nonzero()[0]:
        np.add.at(sums, posting_lists[term], np.float32(query.weights[term]))

    def select_best(indices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        indices = indices[has_required_term[indices] & (shard.arrays["duplicate_keys"][indices] != query.excluded_key)]
        scores = sums[indices] * query.compute_length_factors(shard.arrays["word_counts"][indices])
        rows = select_best_rows(scores, count)
        return indices[rows], scores[rows]

    _, known_scores = select_best(_select_by_rarest_terms(query, posting_lists))
    min_sum = known_scores.min() / query.compute_length_factors(np.zeros(1))[0] if len(known_scores) == count else 0
    indices, _ = select_best(np.flatnonzero(has_required_term & (sums >= np.float32(0.999 * min_sum))))
    return indices.astype(np.uint32)


def _find_shard_candidates(
    corpus: Corpus, shard_index: int, query: WeightedQuery, top_k: int, is_exhaustive: bool
) -> Candidates | None:
    shard, ranges = corpus.shards[shard_index], query.posting_ranges[:, shard_index]
    is_present = ranges[:, 1] > ranges[:, 0]
    postings = shard.arrays["postings"]
    posting_lists = [postings[start:end] for start, end in ranges.tolist() if end > start]
    if len(posting_lists) < len(ranges):
        query = query.select_terms(is_present)
    if not query.is_required.any():
        return None
    if is_exhaustive:
        indices = _select_exhaustively(shard, query, posting_lists, top_k)
    elif corpus.has_original_layout or sum(map(len, posting_lists)) <= _POSTING_BUDGET:
        indices = _select_by_rarest_terms(query, posting_lists)
    else:
        indices = select_candidates(shard, query, posting_lists, top_k)
    matches = np.array([find_nearest_postings(postings, indices) for postings in posting_lists]) == indices
    is_eligible = (query.is_required @ matches) & (shard.arrays["duplicate_keys"].take(indices) != query.excluded_key)
    indices = indices[is_eligible]
    holds_term = np.zeros((len(indices), len(ranges)), bool)
    holds_term[:, is_present] = matches.T[is_eligible]
    factors = query.compute_length_factors(shard.arrays["word_counts"].take(indices))
    return Candidates(indices.astype(np.int64) + corpus.shard_starts[shard_index], holds_term, factors)


def find_candidates(corpus: Corpus, query: WeightedQuery, top_k: int, is_exhaustive: bool = False) -> Candidates:
    """With `is_exhaustive`, every posting is read, so the candidates include the `top_k` best passages."""
    results = (
        _find_shard_candidates(corpus, index, query, top_k, is_exhaustive) for index in range(len(corpus.shards))
    )
    parts = [part for part in results if part is not None]
    if len(parts) == 1:
        return parts[0]
    parts.append(Candidates(np.zeros(0, np.int64), np.zeros((0, len(query.weights)), bool), np.zeros(0)))
    return Candidates(
        np.concatenate([part.indices for part in parts]),
        np.concatenate([part.holds_term for part in parts]),
        np.concatenate([part.length_factors for part in parts]),
    )
