"""The random baseline."""

from collections.abc import Sequence

import numpy as np

from sidelight.retrieval.corpus import Corpus, Hit
from sidelight.retrieval.hashing import hash_duplicate_key, hash_text
from sidelight.retrieval.searcher import Searcher


class RandomSearcher(Searcher):
    """The generator is seeded by the query's text, so a sentence gets the same hits in training and in tagging."""

    def __init__(self, corpus: Corpus, seed: int) -> None:
        self._corpus = corpus
        self._seed = seed

    def find_hits(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        return [[self._corpus.get_hit(index, 0.0) for index in self._sample_indices(text, top_k)] for text in texts]

    def _sample_indices(self, text: str, top_k: int) -> list[int]:
        generator = np.random.default_rng([self._seed, hash_text(text)])
        corpus, query_key = self._corpus, np.uint64(hash_duplicate_key(text))
        indices = generator.choice(len(corpus), min(top_k, len(corpus)), replace=False)
        if (corpus.get_duplicate_keys(indices) == query_key).any():
            indices = generator.permutation(np.flatnonzero(corpus.duplicate_keys != query_key))[:top_k]
        return indices.tolist()
