"""BM25 over the inverted index."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from sidelight.document import Span
from sidelight.retrieval.candidates import MAX_QUERY_TERMS, find_candidates
from sidelight.retrieval.corpus import Corpus, Hit, count_postings
from sidelight.retrieval.hashing import hash_bigrams, hash_duplicate_key, hash_term
from sidelight.retrieval.query import WeightedQuery, compute_idf
from sidelight.retrieval.searcher import Searcher
from sidelight.segmentation.terms import find_indexed_term_spans, split_indexed_terms


@dataclass(frozen=True, slots=True)
class TextTerms:
    """The indexed words of a text: their spans and their uint32 hashes."""

    text: str
    spans: list[Span]
    hashes: np.ndarray

    @classmethod
    def from_text(cls, text: str) -> Self:
        spans = find_indexed_term_spans(text)
        return cls(text, spans, np.fromiter(map(hash_term, split_indexed_terms(text)), np.uint32, len(spans)))

    def get_ngram_hashes(self) -> np.ndarray:
        """Return the unigram hashes followed by the bigram hashes."""
        return np.concatenate([self.hashes, hash_bigrams(self.hashes)])


class Bm25Searcher(Searcher):
    """Ranks whole passages. With `is_exhaustive`, it scores every passage that shares a term with the query."""

    def __init__(self, corpus: Corpus, is_exhaustive: bool = False) -> None:
        self._corpus = corpus
        self._is_exhaustive = is_exhaustive

    def find_hits(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        rankings = (self.rank_passages(text, top_k) for text in texts)
        return [list(map(self._corpus.get_hit, indices.tolist(), scores.tolist())) for indices, scores in rankings]

    def rank_passages(self, text: str, top_k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices and the scores of up to `top_k` passages, best first."""
        corpus = self._corpus
        hashes = np.unique(TextTerms.from_text(text).get_ngram_hashes())
        ranges = corpus.find_posting_ranges(hashes)
        counts = count_postings(ranges)
        order = counts.argsort(kind="stable")
        order = order[counts[order] > 0][: None if self._is_exhaustive else MAX_QUERY_TERMS]
        weights, key = compute_idf(counts[order], len(corpus)), np.uint64(hash_duplicate_key(text))
        query = WeightedQuery(ranges[order], weights, np.ones(len(order), bool), key, corpus.mean_word_count)
        candidates = find_candidates(corpus, query, top_k, self._is_exhaustive)
        scores = candidates.holds_term @ weights * candidates.length_factors
        rows = np.argsort(-scores, kind="stable")[:top_k]
        return candidates.indices[rows], scores[rows]
