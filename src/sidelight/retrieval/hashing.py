"""The hashes under which an index stores terms and duplicate keys. They are part of the stored format."""

import unicodedata

import numpy as np
import xxhash

from sidelight.segmentation import compute_duplicate_key
from sidelight.word_cache import cache_short_words

_BIGRAM_MULTIPLIER = np.uint32(0x9E3779B1)


def encode_text(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def hash_text(text: str) -> int:
    return xxhash.xxh3_64_intdigest(encode_text(text))


def hash_duplicate_key(text: str) -> int:
    return hash_text(compute_duplicate_key(text))


def normalize_term(term: str) -> str:
    return term.lower() if term.isascii() else unicodedata.normalize("NFKC", term).casefold()


@cache_short_words
def hash_term(term: str) -> int:
    """Return a 32-bit hash that ignores letter case, or 0 for punctuation and symbols, which are not indexed."""
    return xxhash.xxh32_intdigest(encode_text(normalize_term(term))) or 1 if term[0].isalnum() else 0


def hash_bigrams(term_hashes: np.ndarray) -> np.ndarray:
    """Return [term - 1]: the hash of each pair of consecutive uint32 term hashes."""
    return term_hashes[:-1] * _BIGRAM_MULTIPLIER + term_hashes[1:]
