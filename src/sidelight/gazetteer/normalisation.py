"""Keys under which a name and a run of words compare equal, however either is tokenised.

A key holds a space only where one separates two letters of a spaced script or two digits. `Wilson's disease` and
`Wilson ' s disease` therefore have the same key, but `the rapist` and `therapist` do not.
"""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import regex

from sidelight.segmentation import is_unspaced
from sidelight.word_cache import cache_short_words

MAX_ABBREVIATION_LETTERS = 6
WORD_CACHE_SIZE = 1 << 16

_NO_CLASS, _LETTER_CLASS, _DIGIT_CLASS = range(3)
_PUNCTUATION_TABLE = str.maketrans("‘’ʼ“”‐‒–—−", "'''\"\"-----")
_FORMAT_CHARACTER = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")


class NormalisedWord(NamedTuple):
    """A word's key with and without letter case, and the character classes of its two edges."""

    folded: str
    cased: str
    first_class: int
    last_class: int


@lru_cache(maxsize=WORD_CACHE_SIZE)
def _classify_character(character: str) -> int:
    if character.isdigit():
        return _DIGIT_CLASS
    return _LETTER_CLASS if character.isalpha() and not is_unspaced(character) else _NO_CLASS


def _normalise_part(part: str) -> NormalisedWord:
    """Normalise NFKC text without whitespace. Keys are decomposed, so that a combining mark may be its own word."""
    last_base = next((item for item in reversed(part) if not unicodedata.category(item).startswith("M")), " ")
    cased = unicodedata.normalize("NFD", part)
    folded = unicodedata.normalize("NFD", cased.casefold())
    # Penn Treebank tokenisation splits "don't" between two letters.
    first_class = _NO_CLASS if folded == "n't" else _classify_character(part[0])
    return NormalisedWord(folded, cased, first_class, _classify_character(last_base))


@cache_short_words
def normalise_word(word: str) -> NormalisedWord:
    """Apply NFKC, unify quotes and dashes, and remove invisible characters. The key may be empty."""
    if word.isascii() and word.isalpha():
        return NormalisedWord(word.lower(), word, _LETTER_CLASS, _LETTER_CLASS)
    text = unicodedata.normalize("NFKC", _FORMAT_CHARACTER.sub("", word)).translate(_PUNCTUATION_TABLE)
    parts = [_normalise_part(part) for part in text.split()]
    if not parts:
        return NormalisedWord("", "", _NO_CLASS, _NO_CLASS)
    return NormalisedWord(join_folded(parts), join_cased(parts), parts[0].first_class, parts[-1].last_class)


def get_separator(previous_class: int, word: NormalisedWord) -> str:
    """Return the text between a key whose last character has `previous_class` and the key of `word`."""
    return " " if previous_class and previous_class == word.first_class else ""


def join_folded(words: Iterable[NormalisedWord]) -> str:
    """Return the case-insensitive key of consecutive words."""
    key, previous_class = "", _NO_CLASS
    for word in words:
        if word.folded:
            key += get_separator(previous_class, word) + word.folded
            previous_class = word.last_class
    return key


def join_cased(words: Iterable[NormalisedWord]) -> str:
    """Return the case-sensitive key of consecutive words."""
    return join_folded(word._replace(folded=word.cased) for word in words)


def compute_folded_key(name: str) -> str:
    return join_folded(map(normalise_word, name.split()))


@cache_short_words
def compute_cased_key(name: str) -> str:
    return join_cased(map(normalise_word, name.split()))


def is_abbreviation(name: str) -> bool:
    """Return whether `name` has at most `MAX_ABBREVIATION_LETTERS` letters, more than half of them capitals."""
    letter_count = sum(map(str.isalpha, name))
    return letter_count <= MAX_ABBREVIATION_LETTERS and 2 * sum(map(str.isupper, name)) > letter_count
