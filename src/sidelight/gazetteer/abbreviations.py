"""Abbreviations that a document defines in the form `long form (SF)`."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from sidelight.document import Document

MAX_LONG_FORM_LENGTH = 200

_PARENTHESIS = re.compile(r"[(（]\s?(\w[\w /.'+-]{0,13}?)\s?[)）;,]")
_CLAUSE_BOUNDARY = re.compile(r"[.;:!?]\s|[()（）。\n]")
_OPENING_GAP = re.compile(r"\s*[(（]\s*")
_WORD = re.compile(r"\w+(?:[-/]\w+)*")


def _is_short_form(text: str) -> bool:
    compact_text = "".join(text.split())
    capital_count = sum(map(str.isupper, text))
    return 2 <= len(compact_text) <= 10 and (capital_count >= 2 or (capital_count == 1 and len(compact_text) <= 4))


def _find_long_form(short_form: str, preceding_text: str) -> str | None:
    """Return the shortest suffix of `preceding_text` that holds the characters of `short_form` in order.

    The first character must start a word. This is the method of Schwartz and Hearst (2003).
    """
    characters = [character.lower() for character in short_form if character.isalnum()]
    clause = _CLAUSE_BOUNDARY.split(preceding_text)[-1]
    position = len(clause)
    for index in reversed(range(len(characters))):
        position -= 1
        while position >= 0 and (
            clause[position].lower() != characters[index] or (index == 0 and clause[position - 1 : position].isalnum())
        ):
            position -= 1
        if position < 0:
            return None
    long_form = clause[position:].strip()
    is_plausible = len(_WORD.findall(long_form)) <= min(len(characters) + 5, 2 * len(characters))
    return long_form if is_plausible and len(long_form) > len(short_form) else None


def _find_entity_definitions(document: Document) -> Iterator[tuple[str, str]]:
    """Yield pairs of adjacent entities, whose letters need not align, as in `myotonic dystrophy (DM)`."""
    for first, second in pairwise(document.entities):
        if _OPENING_GAP.fullmatch(document.text, first.end, second.start) and first.label == second.label:
            short_form, long_form = sorted((second.text, first.text), key=len)
            if _is_short_form(short_form) and not _is_short_form(long_form):
                yield short_form, long_form


def _find_text_definitions(text: str) -> Iterator[tuple[str, str]]:
    for match in _PARENTHESIS.finditer(text):
        if _is_short_form(match[1]):
            preceding_text = text[max(match.start() - MAX_LONG_FORM_LENGTH, 0) : match.start()]
            if long_form := _find_long_form(match[1], preceding_text):
                yield match[1], long_form


def find_abbreviations(document: Document) -> dict[str, str]:
    """Map each short form, without whitespace, to its long form. The first definition wins, entity pairs first."""
    abbreviations: dict[str, str] = {}
    for short_form, long_form in (*_find_entity_definitions(document), *_find_text_definitions(document.text)):
        abbreviations.setdefault("".join(short_form.split()), long_form)
    return abbreviations


def expand_abbreviations(mention: str, abbreviations: Mapping[str, str]) -> str:
    """Replace the short forms in `mention` by their long forms, and remove a definition's own parenthesis."""
    if long_form := abbreviations.get("".join(mention.split())):
        return long_form

    def expand_word(match: re.Match[str]) -> str:
        word = match[0]
        if word in abbreviations:
            return abbreviations[word]
        if word.endswith("s") and word[:-1] in abbreviations:
            return abbreviations[word[:-1]]
        return "-".join(abbreviations.get(part, part) for part in word.split("-"))

    mention = _PARENTHESIS.sub(lambda match: " " if "".join(match[1].split()) in abbreviations else match[0], mention)
    return _WORD.sub(expand_word, mention)
