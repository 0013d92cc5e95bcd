"""BERTScore and equation 1 without an encoder pass over the corpus: BM25 proposes the passages to score."""

from collections.abc import Sequence
from functools import cached_property
from itertools import batched

import numpy as np
import torch

from sidelight.retrieval.bertscore import select_product_dtype
from sidelight.retrieval.bm25 import Bm25Searcher
from sidelight.retrieval.corpus import Corpus, Hit
from sidelight.retrieval.exact_search import (
    ExactSearcher,
    combine_scores,
    compute_fluency,
    create_scorer,
    sample_passage_indices,
    select_top_indices,
)
from sidelight.retrieval.hashing import hash_duplicate_key
from sidelight.retrieval.language_model import LanguageModel
from sidelight.retrieval.searcher import Searcher
from sidelight.retrieval.settings import RetrievalSettings
from sidelight.retrieval.shard import Arrays
from sidelight.retrieval.token_vectors import TokenEncoder
from sidelight.retrieval.vector_cache import VectorCache

CANDIDATE_COUNT = 64
MAX_ENCODED_PASSAGES = 50_000
_CHUNK_QUERIES = 32


def needs_rescoring(corpus: Corpus, encoder: TokenEncoder) -> bool:
    """Return whether more than `MAX_ENCODED_PASSAGES` passages have no stored vectors of `encoder`."""
    unencoded_counts = (
        len(shard)
        for shard in corpus.shards
        if not (shard.path and any(shard.path.parent.glob(f"vectors-{encoder.source.fingerprint}-{shard.name}-*")))
    )
    return sum(unencoded_counts) > MAX_ENCODED_PASSAGES


def create_vector_searcher(
    corpus: Corpus, encoder: TokenEncoder, language_model: LanguageModel | None, settings: RetrievalSettings
) -> Searcher:
    """Return a model's searcher for a BERTScore method. It is exhaustive unless the corpus `needs_rescoring`."""
    searcher_class = RescoringSearcher if needs_rescoring(corpus, encoder) else ExactSearcher
    return searcher_class(corpus, encoder, language_model, settings)


class RescoringSearcher(Searcher):
    """Scores as `ExactSearcher` does, except that perplexity is standardised over the sample, not over the corpus."""

    def __init__(
        self, corpus: Corpus, encoder: TokenEncoder, language_model: LanguageModel | None, settings: RetrievalSettings
    ) -> None:
        self._corpus, self._encoder, self._language_model, self._settings = corpus, encoder, language_model, settings
        self._proposer = Bm25Searcher(corpus)
        self._cache = VectorCache(corpus, encoder)
        self._sample_indices = sample_passage_indices(corpus)
        self._sample_keys = corpus.get_duplicate_keys(self._sample_indices)

    def find_hits(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        return [hits for chunk in batched(texts, _CHUNK_QUERIES) for hits in self._search_chunk(chunk, top_k)]

    @cached_property
    def _sample_part(self) -> Arrays:
        return self._cache.load_parts([self._sample_indices])[0]

    @cached_property
    def _sample_log_perplexities(self) -> np.ndarray:
        assert self._language_model is not None
        return self._language_model.compute_log_perplexities(self._corpus.get_texts(self._sample_indices.tolist()))

    def _propose_passages(self, text: str, count: int) -> np.ndarray:
        """Return the best passages by BM25 in corpus order. If too few share a word, the sample supplies the rest."""
        best_indices, _ = self._proposer.rank_passages(text, count)
        other_indices = self._sample_indices[self._sample_keys != np.uint64(hash_duplicate_key(text))]
        return np.sort(np.concatenate([best_indices, other_indices[~np.isin(other_indices, best_indices)]])[:count])

    def _search_chunk(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        index_lists = [self._propose_passages(text, max(CANDIDATE_COUNT, top_k)) for text in texts]
        rows = [row for row, indices in enumerate(index_lists) if len(indices)]
        hit_lists: list[list[Hit]] = [[] for _ in texts]
        if not rows:
            return hit_lists
        queries = self._encoder.encode_texts(texts)
        sample_similarities = None
        if self._language_model is not None and self._settings.standardize:
            scorer = create_scorer(self._encoder, queries, select_product_dtype(self._encoder.hardware))
            sample_similarities = scorer.score_passages(self._sample_part)
        for row, part in zip(rows, self._cache.load_parts([index_lists[row] for row in rows]), strict=True):
            (similarities,) = create_scorer(self._encoder, [queries[row]], torch.float32).score_passages(part)
            is_other = self._sample_keys != np.uint64(hash_duplicate_key(texts[row]))
            sample = np.zeros(0) if sample_similarities is None else sample_similarities[row, is_other]
            hit_lists[row] = self._rank_passages(index_lists[row].tolist(), similarities, sample, top_k)
        return hit_lists

    def _rank_passages(
        self, indices: list[int], similarities: np.ndarray, sample_similarities: np.ndarray, top_k: int
    ) -> list[Hit]:
        scores, perplexities = similarities, None
        if self._language_model is not None:
            log_perplexities = self._language_model.compute_log_perplexities(self._corpus.get_texts(indices))
            perplexities = np.exp(log_perplexities)
            fluency = compute_fluency(log_perplexities, self._sample_log_perplexities, self._settings)
            scores = combine_scores(similarities, sample_similarities, fluency, self._settings)
        return [
            self._corpus.get_hit(
                indices[row],
                float(scores[row]),
                float(similarities[row]),
                None if perplexities is None else float(perplexities[row]),
            )
            for row in select_top_indices(scores, top_k)
        ]
