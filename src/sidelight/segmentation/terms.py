"""Terms for the inverted index and the language model. The split is fixed, so an index depends on no dataset."""

import re

import regex

from sidelight.document import Span
from sidelight.segmentation.characters import UNSPACED, WHITESPACE

_TERM = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+|[^{WHITESPACE}]", regex.V1)
_ASCII_TERM = re.compile(r"[A-Za-z0-9]+|\S")  # Equivalent to _TERM on ASCII text, and several times faster.
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
_ASCII_SEPARATORS_TO_SPACES = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))


def split_terms(text: str) -> list[str]:
    """Return maximal runs of letters, marks and digits, and each other non-space character, with case unchanged.

    In a script without spaces, each character is a term.
    """
    return (_ASCII_TERM if text.isascii() else _TERM).findall(text)


def find_term_spans(text: str) -> list[Span]:
    """Return the span of each term of `split_terms(text)`."""
    return [match.span() for match in (_ASCII_TERM if text.isascii() else _TERM).finditer(text)]


def split_indexed_terms(text: str) -> list[str]:
    """Return the terms of `split_terms(text)` that start with a letter or a digit."""
    if text.isascii():
        return text.encode().translate(_ASCII_SEPARATORS_TO_SPACES).decode().split()
    return [term for term in _TERM.findall(text) if term[0].isalnum()]


def find_indexed_term_spans(text: str) -> list[Span]:
    """Return the span of each term of `split_indexed_terms(text)`."""
    if text.isascii():
        return list(map(re.Match.span, _ASCII_WORD.finditer(text)))
    return [span for span in find_term_spans(text) if text[span[0]].isalnum()]
