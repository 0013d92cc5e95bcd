"""Exhaustive search by BERTScore, alone or combined with perplexity by equation 1."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
import torch

from sidelight.retrieval.bertscore import BertScorer, select_product_dtype
from sidelight.retrieval.corpus import Corpus, Hit
from sidelight.retrieval.hashing import hash_duplicate_key
from sidelight.retrieval.language_model import LanguageModel
from sidelight.retrieval.searcher import Searcher
from sidelight.retrieval.settings import RetrievalSettings
from sidelight.retrieval.token_vectors import TokenEncoder

SAMPLE_SIZE = 1024
MIN_DEVIATION = 1e-3
_MAX_SCORE_ELEMENTS = 2**25
_MAX_CHUNK_QUERIES = 1024


def standardize_values(values: np.ndarray, sample: np.ndarray) -> np.ndarray:
    return (values - sample.mean()) / max(float(sample.std()), MIN_DEVIATION) if len(sample) else values


def sample_passage_indices(corpus: Corpus) -> np.ndarray:
    return np.random.default_rng(0).choice(len(corpus), min(SAMPLE_SIZE, len(corpus)), replace=False)


def compute_fluency(log_perplexities: np.ndarray, sample: np.ndarray, settings: RetrievalSettings) -> np.ndarray:
    """Return the perplexity term of equation 1. `sample` holds the log perplexities that standardise it."""
    return standardize_values(-log_perplexities, -sample) if settings.standardize else 1 / np.exp(log_perplexities)


def combine_scores(
    similarities: np.ndarray, sample: np.ndarray, fluency: np.ndarray, settings: RetrievalSettings
) -> np.ndarray:
    """Return equation 1. `sample` holds the similarities that standardise `similarities`."""
    scores = standardize_values(similarities, sample) if settings.standardize else similarities
    return settings.alpha * scores + (1 - settings.alpha) * fluency


def create_scorer(encoder: TokenEncoder, queries: Sequence[torch.Tensor], dtype: torch.dtype) -> BertScorer:
    special_counts = len(encoder.tokenizer.prefix_ids), len(encoder.tokenizer.suffix_ids)
    return BertScorer(queries, special_counts, encoder.hardware, dtype)


def select_top_indices(scores: np.ndarray, top_k: int) -> list[int]:
    """Return the indices of the `top_k` highest scores above -inf. A tie goes to the lower index."""
    threshold = np.partition(scores, -top_k)[-top_k] if top_k < len(scores) else -np.inf
    indices = np.flatnonzero((scores >= threshold) & (scores > -np.inf))
    return indices[np.argsort(-scores[indices], kind="stable")[:top_k]].tolist()


class ExactSearcher(Searcher):
    """Without `language_model`, the score is the similarity."""

    def __init__(
        self, corpus: Corpus, encoder: TokenEncoder, language_model: LanguageModel | None, settings: RetrievalSettings
    ) -> None:
        self._corpus, self._encoder, self._settings = corpus, encoder, settings
        self._parts = list(encoder.encode_corpus(corpus).values())
        self._sample_indices = sample_passage_indices(corpus)
        self._perplexities = None
        if language_model is not None:
            log_perplexities = language_model.compute_log_perplexities(corpus.iterate_texts())
            self._perplexities = np.exp(log_perplexities)
            self._fluency = compute_fluency(log_perplexities, log_perplexities, settings)

    def compute_similarities(self, texts: Sequence[str]) -> np.ndarray:
        """Return [text, passage]."""
        encoder = self._encoder
        scorer = create_scorer(encoder, encoder.encode_texts(texts), select_product_dtype(encoder.hardware))
        return np.concatenate([scorer.score_passages(part) for part in self._parts], axis=1)

    def find_hits(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        chunk_size = min(_MAX_CHUNK_QUERIES, max(1, _MAX_SCORE_ELEMENTS // len(self._corpus)))
        return [
            self.rank_passages(text, similarities, top_k)
            for chunk in batched(texts, chunk_size)
            for text, similarities in zip(chunk, self.compute_similarities(chunk), strict=True)
        ]

    def rank_passages(self, text: str, similarities: np.ndarray, top_k: int) -> list[Hit]:
        is_duplicate = self._corpus.duplicate_keys == np.uint64(hash_duplicate_key(text))
        scores = similarities
        if self._perplexities is not None:
            sample_indices = self._sample_indices[~is_duplicate[self._sample_indices]]
            scores = combine_scores(similarities, similarities[sample_indices], self._fluency, self._settings)
        return [
            self._corpus.get_hit(
                index,
                float(scores[index]),
                float(similarities[index]),
                None if self._perplexities is None else float(self._perplexities[index]),
            )
            for index in select_top_indices(np.where(is_duplicate, -np.inf, scores), top_k)
        ]
