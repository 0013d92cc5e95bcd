"""The values of the settings that the user left open."""

import logging
import math
from typing import Any

from sidelight.encoder.base import Encoder
from sidelight.errors import SidelightError
from sidelight.retrieval.settings import DEFAULT_BM25_SETTINGS, RetrievalSettings
from sidelight.training.config import TrainingConfig
from sidelight.training.dataset import Dataset

logger = logging.getLogger(__name__)

PARTIAL_CONTEXT_DROPOUT = 0.5
_MIN_LARGE_SENTENCE_COUNT = 1000


def select_retrieval(config: TrainingConfig, dataset: Dataset, has_corpus: bool) -> RetrievalSettings:
    method: str = config.retrieval
    has_documents = any(len(document.sentences) > 1 for document in dataset.train)
    has_contexts = any(sentence.contexts for sentence in dataset.sentences)
    if method == "auto":
        method = "bm25" if has_corpus else "provided" if has_contexts else "none"
    elif method != "none" and not has_corpus and not (method == "bm25" and has_documents):
        raise SidelightError(f"--retrieval {method} needs text to retrieve from. Add --corpus FILE.")
    if has_contexts and method != "provided":
        logger.warning("The contexts in the training file are not used, because the retrieval method is %s.", method)
    defaults = DEFAULT_BM25_SETTINGS if method == "bm25" else RetrievalSettings()
    uses_documents = method == "bm25" and has_documents
    return RetrievalSettings(
        method=method,
        top_k=config.top_k or defaults.top_k,
        alpha=config.alpha,
        standardize=config.standardize,
        seed=config.seed,
        window_words=config.window_words,
        min_entity_probability=config.min_entity_probability,
        subword_budget=config.subword_budget or defaults.subword_budget,
        document_mentions=config.document_mentions * uses_documents,
        neighbor_words=config.neighbor_words * uses_documents,
        pool_mentions=config.pool_mentions and defaults.pool_mentions,
    )


def compute_learning_rate(encoder: Encoder) -> float:
    """Wider and deeper encoders need smaller steps: 2e-4 at 384 × 6, 1e-4 at 768 × 6, 5e-5 at 768 × 12."""
    return min(1e-3, 1e-4 * 768 / encoder.hidden_size * min(1, 6 / encoder.layer_count))


def select_entity_free_share(sentence_count: int) -> float:
    return 1.0 if sentence_count < _MIN_LARGE_SENTENCE_COUNT else 0.35


def _select_context_dropout(config: TrainingConfig, method: str, sentence_count: int) -> float:
    """A large dataset teaches the network to tag mentions in a context without examples of one; a small one may not."""
    has_document_contexts = config.document_mentions or config.neighbor_words
    if method == "bm25" and sentence_count >= _MIN_LARGE_SENTENCE_COUNT and not has_document_contexts:
        return 1.0
    return PARTIAL_CONTEXT_DROPOUT if method in ("bm25", "provided") else 0.0


def fill_defaults(
    config: TrainingConfig, sentence_count: int, encoder: Encoder, method: str, dev_sentence_count: int = 0
) -> TrainingConfig:
    """Return `config` with its schedule and regularisation set. The paper's methods train on every context."""
    defaults: dict[str, Any] = {
        "epochs": min(40, max(2, round(300 / math.sqrt(sentence_count)))),
        "batch_size": 4 if sentence_count < 100 else 8 if sentence_count < _MIN_LARGE_SENTENCE_COUNT else 16,
        "learning_rate": compute_learning_rate(encoder),
        # Scoring a sentence takes a third of the time of training on it, so this keeps scoring to a sixth.
        "evaluation_interval": max(1, math.ceil(2 * dev_sentence_count / sentence_count)),
        "entity_free_share": select_entity_free_share(sentence_count),
        "name_substitution": 0.5 if sentence_count < _MIN_LARGE_SENTENCE_COUNT else 0.0,
        "context_dropout": _select_context_dropout(config, method, sentence_count),
        "consistency_weight": 0.0,
    }
    return config.model_copy(update={key: value for key, value in defaults.items() if getattr(config, key) is None})
