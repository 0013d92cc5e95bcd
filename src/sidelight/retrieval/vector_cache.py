"""Passage vectors that are encoded on demand."""

from collections import OrderedDict
from collections.abc import Sequence

import numpy as np

from sidelight.retrieval.corpus import Corpus
from sidelight.retrieval.shard import Arrays
from sidelight.retrieval.token_vectors import TokenEncoder, quantize_vectors

_CACHE_BYTES = 500_000_000


class VectorCache:
    """The int8 vectors of the most recently used passages."""

    def __init__(self, corpus: Corpus, encoder: TokenEncoder) -> None:
        self._corpus, self._encoder = corpus, encoder
        self._vectors: OrderedDict[int, np.ndarray] = OrderedDict()
        self._byte_count = 0

    def load_parts(self, index_lists: Sequence[np.ndarray]) -> list[Arrays]:
        """Return the vectors of each list of passages. Those that are not cached are encoded together."""
        indices = np.unique(np.concatenate(index_lists)).tolist()
        if missing_indices := [index for index in indices if index not in self._vectors]:
            part = quantize_vectors(self._encoder.encode_texts(self._corpus.get_texts(missing_indices)))
            vectors = map(np.copy, np.split(part["vectors"], part["offsets"][1:-1]))
            self._vectors.update(zip(missing_indices, vectors, strict=True))
            self._byte_count += part["vectors"].nbytes
        for index in indices:
            self._vectors.move_to_end(index)
        parts = [self._build_part(index_list.tolist()) for index_list in index_lists]
        while self._byte_count > _CACHE_BYTES:
            self._byte_count -= self._vectors.popitem(last=False)[1].nbytes
        return parts

    def _build_part(self, indices: list[int]) -> Arrays:
        vectors = [self._vectors[index] for index in indices]
        return {"vectors": np.concatenate(vectors), "offsets": np.cumsum([0, *map(len, vectors)])}
