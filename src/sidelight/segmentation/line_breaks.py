"""Sentence boundaries at line breaks. A single line break is a boundary only where the text shows that it is."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sidelight.document import Span
from sidelight.segmentation.terminators import SENTENCE_STARTERS

MAX_WRAP_WIDTH = 200
MIN_WRAP_WIDTH = 30
MAX_HEADING_WIDTH_RATIO = 0.6
MIN_LIST_LINE_COUNT = 3

_PARAGRAPH_BREAK = re.compile(r"(?>\r\n|[\n\r\x85\u2028])(?:[^\S\n\r\x85\u2028]*+[\n\r\x85\u2028])++|[\f\u2029]")
_LINE = re.compile(r"\S[^\n\r\x85\u2028]*")
_LIST_MARKER = re.compile(r"(?:[-*+]|#{1,6}|\d{1,2}[.)])\s|[•‣◦▪●■◆・※]")
_FIRST_WORD = re.compile(r"\w*")
_FUNCTION_WORDS = frozenset(
    "a about an and are as at between by for from in into is of on or than that the to was were with "
    "al bin da de del der di du la le van von".split()
)


def find_paragraph_spans(text: str) -> Iterator[Span]:
    """Yield the spans between blank lines, form feeds and paragraph separators."""
    start = 0
    for match in _PARAGRAPH_BREAK.finditer(text):
        yield start, match.start()
        start = match.end()
    yield start, len(text)


def find_line_boundaries(paragraph: str) -> list[int]:
    """Return the offset of each line that starts a sentence by its layout: list items, and lines after headings."""
    matches = list(_LINE.finditer(paragraph))
    if len(matches) < 2:
        return []
    lines = [match.group().rstrip() for match in matches]
    is_list = len(lines) >= MIN_LIST_LINE_COUNT and all(map(_is_list_entry, lines))
    width = max(map(len, lines))
    return [
        match.start()
        for match, (line, next_line) in zip(matches[1:], pairwise(lines), strict=True)
        if is_list or _is_line_boundary(line, next_line, width)
    ]


def _is_list_entry(line: str) -> bool:
    return line[0].isupper() and line[-1] not in ".!?" and not _is_unfinished(line)


def _is_unfinished(line: str) -> bool:
    return line[-1] in ",-(&、，" or line.rsplit(maxsplit=1)[-1] in _FUNCTION_WORDS


def _is_line_boundary(line: str, next_line: str, width: int) -> bool:
    """`width` is the length of the paragraph's longest line."""
    if _LIST_MARKER.match(next_line) or line.startswith(("# ", "## ", "### ")):
        return True
    if _is_unfinished(line):
        return False
    if len(line) > MAX_WRAP_WIDTH and not next_line[0].islower():
        return True
    if next_line[0].islower():
        return False
    if _FIRST_WORD.findall(next_line[:20])[0] in SENTENCE_STARTERS:
        return True
    # A short line was not wrapped, but a capitalised last word may begin a name that the next line completes.
    is_short = width >= MIN_WRAP_WIDTH and len(line) <= MAX_HEADING_WIDTH_RATIO * width
    last_word = line.rsplit(maxsplit=1)[-1]
    return is_short and (line.isupper() or line[-1] == ":" or not last_word[0].isupper())
