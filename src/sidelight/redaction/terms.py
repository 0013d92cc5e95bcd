"""The units in which two spellings of a name are compared."""

import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

import regex

from sidelight.segmentation.characters import EXTENDING, UNSPACED

_LETTER = rf"[\p{{L}}--[{UNSPACED}]]"
# Punctuation is a term only before whitespace: "maria_lopez" spells "Maria Lopez", but "Maria. Lopez" does not.
_TERM = regex.compile(
    rf"{_LETTER}(?:\p{{Cf}}*+[{_LETTER}{EXTENDING}])*+|\p{{N}}++|\p{{L}}[{EXTENDING}]*+|\p{{P}}(?=\s)|\n[ \t\r]*+\n",
    regex.V1,
)
_IGNORED_CHARACTER = regex.compile(r"[\u0300-\u036f\p{Cf}\p{Variation_Selector}]")


class Term(NamedTuple):
    """`key` is `text` without letter case, accents, width variants and invisible characters."""

    start: int
    end: int
    text: str
    key: str


def iterate_terms(text: str) -> Iterator[Term]:
    """Yield runs of letters, runs of digits, characters of scripts without spaces, and separating punctuation."""
    return (Term(match.start(), match.end(), match[0], _fold_term(match[0])) for match in _TERM.finditer(text))


def split_name(name: str) -> list[Term]:
    """Return the terms of `name` from its first alphanumeric one to its last."""
    terms = list(iterate_terms(name))
    indices = [index for index, term in enumerate(terms) if term.text[0].isalnum()]
    return terms[indices[0] : indices[-1] + 1] if indices else []


def compute_name_key(name: str) -> str:
    """Return a value that is equal for the spellings of one name."""
    return "".join(term.key for term in iterate_terms(name) if term.text[0].isalnum()) or name


def _fold_term(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _IGNORED_CHARACTER.sub("", unicodedata.normalize("NFKD", text).casefold())
