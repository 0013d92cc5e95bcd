"""Search of a stored index."""

import logging
from collections.abc import Sequence
from pathlib import Path

from sidelight.artifacts.manifest import read_manifest
from sidelight.errors import SidelightError
from sidelight.retrieval.bm25 import Bm25Searcher
from sidelight.retrieval.corpus import Corpus, open_shards
from sidelight.retrieval.indexing import check_method, sample_sentences, select_token_encoder
from sidelight.retrieval.language_model import KneserNeyModel
from sidelight.retrieval.random_search import RandomSearcher
from sidelight.retrieval.searcher import Searcher
from sidelight.retrieval.settings import RetrievalSettings

logger = logging.getLogger(__name__)


def open_searcher(
    index_directory: Path,
    *,
    retrieval: str = "auto",
    language_model_texts: Sequence[str] = (),
    alpha: float | None = None,
    exact: bool = False,
    retrieval_encoder: str | None = None,
    layer: int | None = None,
    seed: int = 0,
    device: str = "auto",
    precision: str = "auto",
    allow_pickle: bool = False,
) -> Searcher:
    """Open an index. "auto" is equation 1 with `language_model_texts`, BERTScore with vectors, and otherwise BM25.

    A BERTScore method scores every passage if the index holds its vectors or with `exact`. Otherwise it rescores the
    best passages by BM25.
    """
    check_method(retrieval)
    if alpha is not None and not 0 <= alpha <= 1:
        raise SidelightError(f"--alpha {alpha} is not valid. Give a number from 0 to 1.")
    content = read_manifest(index_directory, "index")
    corpus = Corpus(open_shards(index_directory, content["shards"]))
    if retrieval == "auto":
        has_vectors = content["vectors"] or retrieval_encoder
        retrieval = (
            "bertscore-perplexity"
            if language_model_texts or alpha is not None
            else "bertscore"
            if has_vectors
            else "bm25"
        )
    if retrieval == "bm25":
        return Bm25Searcher(corpus, exact)
    if retrieval == "random":
        return RandomSearcher(corpus, seed)
    uses_perplexity = retrieval == "bertscore-perplexity"
    if uses_perplexity and not language_model_texts:
        raise SidelightError("Equation 1 needs a language model. Add --lm-data FILE with the text to train it on.")

    from sidelight.encoder.hardware import select_hardware
    from sidelight.retrieval.exact_search import ExactSearcher
    from sidelight.retrieval.rescoring import RescoringSearcher

    hardware = select_hardware(device, precision)
    encoder = select_token_encoder(
        retrieval_encoder, layer, [index_directory], sample_sentences(corpus), hardware, allow_pickle
    )
    has_stored_vectors = encoder.source.fingerprint == (content["vectors"] or {}).get("fingerprint")
    if exact and not has_stored_vectors:
        logger.warning(
            "The index has no vectors of %s, so they are computed now. `index --retrieval bertscore` stores them.",
            encoder.source.name,
        )
    language_model = KneserNeyModel.fit(list(language_model_texts)) if uses_perplexity else None
    settings = RetrievalSettings(retrieval) if alpha is None else RetrievalSettings(retrieval, alpha=alpha)
    searcher_class = ExactSearcher if exact or has_stored_vectors else RescoringSearcher
    return searcher_class(corpus, encoder, language_model, settings)
