"""BM25 over the inverted index. Terms are unigrams and bigrams, and a term counts once in a passage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sidelight.document import Span
from sidelight.retrieval.corpus import Corpus, Hit
from sidelight.retrieval.hashing import hash_bigrams, hash_duplicate_key, hash_term
from sidelight.retrieval.searcher import Searcher
from sidelight.segmentation import find_term_spans

K1, B = 1.2, 0.75
MAX_QUERY_TERMS = 64
_POSTING_BUDGET = 512
_MIN_POSTINGS_PER_TERM = 32


@dataclass(frozen=True, slots=True)
class TextTerms:
    """The indexed words of a text: their spans and their uint32 hashes."""

    text: str
    spans: list[Span]
    hashes: np.ndarray

    @classmethod
    def from_text(cls, text: str) -> Self:
        spans = [span for span in find_term_spans(text) if text[span[0]].isalnum()]
        return cls(text, spans, np.array([hash_term(text[start:end]) for start, end in spans], np.uint32))

    def get_ngram_hashes(self) -> np.ndarray:
        """Return the unigram hashes followed by the bigram hashes."""
        return np.concatenate([self.hashes, hash_bigrams(self.hashes)])


def compute_idf(passage_counts: np.ndarray, corpus_size: int) -> np.ndarray:
    return np.log1p((corpus_size - passage_counts + 0.5) / (passage_counts + 0.5))


def compute_length_factors(word_counts: np.ndarray, mean_word_count: float) -> np.ndarray:
    return (K1 + 1) / (1 + K1 * (1 - B + B * word_counts / max(mean_word_count, 1)))


def find_candidates(
    corpus: Corpus, term_hashes: np.ndarray, is_required: np.ndarray, is_exhaustive: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return passage indices and [passage, term], whether the passage holds the term.

    In each shard, the rarest terms propose all of their passages until `_POSTING_BUDGET` is spent. Each remaining term
    with `is_required` proposes its first passages.
    """
    indices, matrices = [np.zeros(0, np.int64)], [np.zeros((0, len(term_hashes)), bool)]
    for shard, shard_start in zip(corpus.shards, corpus.shard_starts, strict=False):
        starts, ends = shard.find_posting_ranges(term_hashes)
        counts = ends - starts
        if not counts[is_required].any():
            continue
        postings = shard.arrays["postings"]
        term_postings = [postings[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
        order = np.argsort(counts, kind="stable")
        is_whole = np.empty(len(counts), bool)
        is_whole[order] = (np.cumsum(counts[order]) <= _POSTING_BUDGET) | is_exhaustive
        limits = np.where(is_whole, counts, is_required * _MIN_POSTINGS_PER_TERM).tolist()
        candidates = np.unique(
            np.concatenate([values[:limit] for values, limit in zip(term_postings, limits, strict=True)])
        )
        matrix = np.zeros((len(term_hashes), len(candidates)), bool)
        for row, values in zip(matrix, term_postings, strict=True):
            if len(values):
                np.equal(values.take(values.searchsorted(candidates), mode="clip"), candidates, out=row)
        indices.append(candidates.astype(np.int64) + shard_start)
        matrices.append(matrix.T)
    return np.concatenate(indices), np.concatenate(matrices)


class Bm25Searcher(Searcher):
    """Ranks whole passages. With `is_exhaustive`, it scores every passage that shares a term with the query."""

    def __init__(self, corpus: Corpus, is_exhaustive: bool = False) -> None:
        self._corpus = corpus
        self._is_exhaustive = is_exhaustive
        self._mean_word_count = float(corpus.word_counts.mean())

    def find_hits(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        return [self._search_text(text, top_k) for text in texts]

    def _search_text(self, text: str, top_k: int) -> list[Hit]:
        corpus = self._corpus
        hashes = np.unique(TextTerms.from_text(text).get_ngram_hashes())
        counts = corpus.count_passages(hashes)
        order = [index for index in np.argsort(counts, kind="stable") if counts[index]]
        order = order if self._is_exhaustive else order[:MAX_QUERY_TERMS]
        indices, matrix = find_candidates(corpus, hashes[order], np.ones(len(order), bool), self._is_exhaustive)
        scores = matrix @ compute_idf(counts[order], len(corpus))
        scores *= compute_length_factors(corpus.word_counts[indices], self._mean_word_count)
        rows = np.flatnonzero(corpus.duplicate_keys[indices] != np.uint64(hash_duplicate_key(text)))
        best_rows = rows[np.argsort(-scores[rows], kind="stable")[:top_k]]
        return [corpus.get_hit(int(indices[row]), float(scores[row])) for row in best_rows]
