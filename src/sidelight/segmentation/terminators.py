"""Sentence boundaries at terminal punctuation.

The word lists are syntok's. Its state machine visits every token and treats 。 as a Latin period, so the rules here
examine only the text around each terminator.
"""

import re
from collections.abc import Iterator

from syntok.segmenter import State

from sidelight.document import Span
from sidelight.segmentation.characters import is_unspaced
from sidelight.segmentation.words import ABBREVIATIONS

_NAME_PARTS = frozenset("A Da De Der Du El La Las Los".split())
SENTENCE_STARTERS = (State.starters - _NAME_PARTS) | {"He", "She", "They", "We", "But", "These", "There"}
MAX_BRACKET_LENGTH = 200
LOOKAROUND_LENGTH = 40

_ABBREVIATIONS = (
    State.abbreviations | State.months | {*ABBREVIATIONS, "al", "No", "no", "pp", "Eq", "Ref", "ref", "sp", "spp"}
)
_TITLES = frozenset({"Mr", "Mrs", "Ms", "Dr", "Prof", "St", "vs"})
_UNSPACED_TERMINATORS = "。！？｡．"
_UNAMBIGUOUS_TERMINATORS = "।॥؟۔።։။។"
_BRACKET_PAIRS = dict(zip(")]）］」』】》〉｣", "([（［「『【《〈｢", strict=True))
_CLOSERS = re.escape("".join(_BRACKET_PAIRS) + "\"'”’»")

_TERMINATOR = re.compile(f"([.!?…{_UNSPACED_TERMINATORS}{_UNAMBIGUOUS_TERMINATORS}]+)([{_CLOSERS}]*)(\\s*)")
_BRACKET = re.compile(f"[{re.escape(''.join(_BRACKET_PAIRS) + ''.join(_BRACKET_PAIRS.values()))}]")
_NEXT_WORD = re.compile(r"[\"'“‘«(\[¿¡]*(\w*)")
_REVERSED_PREVIOUS_WORD = re.compile(r"[\w.]*")
_DOTTED_ABBREVIATION = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
# Japanese particles and commas, which continue a sentence after a name such as モーニング娘。
_CONTINUATION = re.compile("[、，,・をが]|の(?!ち)")
_EXCLAMATION_CONTINUATION = re.compile("[とはにでもやへっ]")


def find_terminator_boundaries(paragraph: str) -> Iterator[int]:
    """Yield the offset of each sentence that follows terminal punctuation outside brackets."""
    bracket_spans: list[Span] | None = None
    for match in _TERMINATOR.finditer(paragraph):
        if match.end() == len(paragraph) or not _is_sentence_end(paragraph, match):
            continue
        if bracket_spans is None:
            bracket_spans = _find_bracket_spans(paragraph)[::-1]
        while bracket_spans and bracket_spans[-1][1] <= match.end():
            bracket_spans.pop()
        if not bracket_spans or bracket_spans[-1][0] >= match.end():
            yield match.end()


def _find_bracket_spans(paragraph: str) -> list[Span]:
    """Return matched bracket pairs of at most MAX_BRACKET_LENGTH characters, sorted by start."""
    spans = []
    open_offsets: dict[str, list[int]] = {opener: [] for opener in _BRACKET_PAIRS.values()}
    for match in _BRACKET.finditer(paragraph):
        if match.group() in open_offsets:
            open_offsets[match.group()].append(match.start())
        elif offsets := open_offsets[_BRACKET_PAIRS[match.group()]]:
            spans.append((offsets.pop(), match.end()))
    return sorted(span for span in spans if span[1] - span[0] <= MAX_BRACKET_LENGTH)


def _is_sentence_end(paragraph: str, match: re.Match[str]) -> bool:
    terminator, closers, whitespace = match.groups()
    before = paragraph[max(0, match.start() - LOOKAROUND_LENGTH) : match.start()]
    after = paragraph[match.end() : match.end() + LOOKAROUND_LENGTH]
    if terminator[-1] in _UNAMBIGUOUS_TERMINATORS:
        return True
    if terminator[-1] in _UNSPACED_TERMINATORS or (terminator[-1] in "!?" and is_unspaced(before[-1:])):
        return bool(whitespace) or _is_unspaced_sentence_end(terminator, closers, before, after)
    if not whitespace:
        return False
    next_word = _NEXT_WORD.findall(after)[0]
    starts_line = "\n" in whitespace or "\r" in whitespace
    if terminator == ".":
        return _is_period_sentence_end(before, next_word, starts_line)
    return starts_line or next_word[:1].isalpha() and not next_word[0].islower()


def _is_unspaced_sentence_end(terminator: str, closers: str, before: str, after: str) -> bool:
    if closers:
        return after[0] in "「『“" or (closers[-1] == "”" and is_unspaced(after) and not "ぁ" <= after[0] <= "ん")
    if terminator == "．" and not is_unspaced(before[-1:]) and not is_unspaced(after):
        return False
    return not _CONTINUATION.match(after) and (terminator in "。｡．" or not _EXCLAMATION_CONTINUATION.match(after))


def _is_period_sentence_end(before: str, next_word: str, starts_line: bool) -> bool:
    previous_word = _REVERSED_PREVIOUS_WORD.findall(before[::-1])[0][::-1]
    if previous_word in _TITLES or _is_list_number(before, previous_word):
        return False
    is_initial = len(previous_word) == 1 and previous_word.isalpha() and not is_unspaced(previous_word)
    if is_initial or previous_word in _ABBREVIATIONS or _DOTTED_ABBREVIATION.fullmatch(previous_word):
        return next_word in SENTENCE_STARTERS
    if starts_line:
        return True
    if next_word[:1].isdigit():
        return not previous_word[-1:].isdigit()
    return bool(next_word) and not (next_word.isalpha() and next_word.islower())


def _is_list_number(before: str, previous_word: str) -> bool:
    """Return whether `previous_word` is a number of one or two digits at the start of a line."""
    if not previous_word.isdigit() or len(previous_word) > 2:
        return False
    return before.removesuffix(previous_word).rstrip(" \t")[-1:] in ("", "\n", "\r")
