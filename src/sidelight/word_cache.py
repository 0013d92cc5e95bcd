"""Caching of per-word results in bounded memory."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

Result = TypeVar("Result")

_MAX_CACHED_CHARACTERS = 200
_CACHE_SIZE = 2**17


def cache_short_words(function: Callable[[str], Result]) -> Callable[[str], Result]:
    """A cache keeps its keys alive, so a long word, which rarely recurs, bypasses it."""
    cached_function = lru_cache(_CACHE_SIZE)(function)

    @wraps(function)
    def get_result(word: str) -> Result:
        return cached_function(word) if len(word) <= _MAX_CACHED_CHARACTERS else function(word)

    return get_result
