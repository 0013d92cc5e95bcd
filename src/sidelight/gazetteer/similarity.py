"""Nearest names by the cosine of TF-IDF vectors of character trigrams."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
from scipy import sparse

HASH_BITS = 20
BATCH_SIZE = 50_000

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _count_trigrams(texts: Sequence[str]) -> sparse.csr_matrix:
    """Return hashed trigram counts, [text, hash]. Words are padded with spaces, so their order has no effect."""
    padded_texts = [f" {text} " for text in texts]
    codes = np.frombuffer("".join(padded_texts).encode("utf-32-le", "surrogatepass"), dtype="<u4").astype(np.uint64)
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in padded_texts])
    trigrams = (codes[:-2] << np.uint64(42)) | (codes[1:-1] << np.uint64(21)) | codes[2:]
    is_inside_word = codes[1:-1] != ord(" ")
    columns = (trigrams[is_inside_word] * _HASH_MULTIPLIER) >> np.uint64(64 - HASH_BITS)
    coordinates = (rows[1:-1][is_inside_word], columns.astype(np.int32))
    return sparse.csr_matrix((np.ones(len(columns), np.float32), coordinates), shape=(len(texts), 1 << HASH_BITS))


class TrigramIndex:
    """An inverted index over at least one name."""

    def __init__(self, names: Sequence[str]) -> None:
        counts = sparse.vstack([_count_trigrams(batch) for batch in batched(names, BATCH_SIZE)], format="csr")
        name_counts = np.bincount(counts.indices, minlength=1 << HASH_BITS)
        self._weights = (1 + np.log((1 + len(names)) / (1 + name_counts))).astype(np.float32)
        self._postings = self._compute_unit_vectors(counts).T.tocsr()

    def _compute_unit_vectors(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        counts.data *= self._weights[counts.indices]
        norms = np.sqrt(np.asarray(counts.power(2).sum(axis=1))).ravel()
        counts.data /= np.repeat(norms, np.diff(counts.indptr))
        return counts

    def find_nearest(self, text: str, count: int) -> list[tuple[int, float]]:
        """Return up to `count` (name index, similarity) pairs, best first. Ties go to the lower index."""
        scores = self._compute_unit_vectors(_count_trigrams([text])) @ self._postings
        indices, similarities = scores.indices, scores.data
        if len(indices) > count:
            is_near = similarities >= np.partition(similarities, -count)[-count]
            indices, similarities = indices[is_near], similarities[is_near]
        order = np.lexsort((indices, -similarities))[:count]
        return list(zip(indices[order].tolist(), similarities[order].tolist(), strict=True))
