"""Retrieval settings, as a model stores them."""

from dataclasses import dataclass

VECTOR_METHODS = ("bertscore", "bertscore-perplexity")
METHODS = ("none", "random", *VECTOR_METHODS, "bm25")


@dataclass(frozen=True)
class RetrievalSettings:
    """How contexts are found.

    Attributes:
        method: One of `METHODS`, or "provided" for the contexts that the input file holds.
        top_k: The largest number of corpus contexts for a sentence.
        alpha: The weight of similarity in equation 1.
        standardize: Whether equation 1 standardises both of its terms.
        window_words: For bm25, the length to which a passage is cut.
        min_entity_probability: For bm25, the probability below which a word is not looked up.
        subword_budget: The largest total length of a sentence's contexts, or None for all that the window holds.
        document_mentions: The largest number of contexts from other mentions in the same document.
        neighbor_words: The number of words that are taken from each neighbouring sentence.
        pool_mentions: Whether a word's scores are pooled with those of its mentions in the contexts.
        restore_case: Whether a sentence is also read with the capitals that the corpus gives its lower-case words.
    """

    method: str = "none"
    top_k: int = 1
    alpha: float = 0.9
    standardize: bool = True
    seed: int = 0
    window_words: int = 12
    min_entity_probability: float = 0.15
    subword_budget: int | None = None
    document_mentions: int = 0
    neighbor_words: int = 0
    pool_mentions: bool = False
    restore_case: bool = False


DEFAULT_BM25_SETTINGS = RetrievalSettings("bm25", top_k=3, subword_budget=64, pool_mentions=True)
