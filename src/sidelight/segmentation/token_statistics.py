"""Infer segmentation settings from tokenised sentences, whose original spacing is unknown."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from sidelight.document import Sentence
from sidelight.segmentation.segmenter import Segmenter
from sidelight.segmentation.terminators import find_terminator_boundaries
from sidelight.segmentation.words import ABBREVIATIONS, CLITIC

# A tokeniser that splits at a character never leaves it inside a token, whereas one that keeps it still has split
# occurrences wherever the original text had spaces. A minority of joined occurrences therefore decides.
MIN_JOINED_RATIO = 0.15
MIN_MULTI_SENTENCE_RATIO = 0.15
UNSPLIT_LENGTH_QUANTILE = 0.99

_PUNCTUATION = f"[{re.escape(string.punctuation)}]"
_JOINED = re.compile(rf"(?<=([^\W_]))({_PUNCTUATION})(?=([^\W_]))")
_SPLIT = re.compile(rf"(?<=([^\W_])) ({_PUNCTUATION}) (?=([^\W_]))")
_URL = re.compile(r"(?:https?://|www\.)\S+")
_ABBREVIATION = f"(?:{'|'.join(ABBREVIATIONS)})"


def infer_settings(sentences: Sequence[Sentence]) -> Segmenter:
    """Return the settings that `sentences` show. A rule without evidence follows the treatment of hyphens."""
    lines = [" ".join(sentence.words) for sentence in sentences]
    text = "\n".join(lines).replace("’", "'")
    letter_joiners, digit_joiners = _infer_joiners(_URL.sub("", text))
    default = "-" in letter_joiners
    return Segmenter(
        letter_joiners=letter_joiners,
        digit_joiners=digit_joiners,
        split_clitics=_infer_rule(text, rf" {CLITIC}(?!\S)", rf"\w(?:{CLITIC}| ' [st])(?!\S)", default, min_ratio=1),
        keep_abbreviations=_infer_rule(
            text, rf"\b(?:[A-Z]\.[A-Z]|{_ABBREVIATION})\.", rf"\b(?:[A-Z] ?\. ?[A-Z]|{_ABBREVIATION}) \. ", default
        ),
        keep_urls=_infer_rule(text, r"https?://\w", r"https? : ?/", default),
        keep_mentions=_infer_rule(text, r"(?<!\S)[@#][^\W\d]", r"(?<!\S)[@#] [^\W\d]", default),
        keep_punctuation_runs=_infer_rule(text, r"\.{2,}|-{2,}|[!?]{2,}", r"([-.!?])(?: \1)+(?!\S)", default),
        max_unsplit_length=_infer_max_unsplit_length(lines),
    )


def _infer_rule(
    text: str, positive_pattern: str, negative_pattern: str, default: bool, min_ratio: float = MIN_JOINED_RATIO
) -> bool:
    positive_count, negative_count = (
        len(re.findall(pattern, text)) for pattern in (positive_pattern, negative_pattern)
    )
    return positive_count > min_ratio * negative_count if positive_count or negative_count else default


def _infer_joiners(text: str) -> tuple[str, str]:
    """Return `letter_joiners` and `digit_joiners`."""
    joined_counts, split_counts = _count_occurrences(_JOINED, text), _count_occurrences(_SPLIT, text)
    keeps_hyphens = joined_counts["-", False] >= MIN_JOINED_RATIO * split_counts["-", False]

    def select_joiners(is_numeric: bool, defaults: str) -> str:
        joiners = ""
        for character in string.punctuation:
            joined_count, split_count = joined_counts[character, is_numeric], split_counts[character, is_numeric]
            is_default = character in defaults
            # One extra split occurrence keeps a stray token from adding an unusual joiner.
            is_joined = joined_count > (MIN_JOINED_RATIO * split_count if is_default else split_count + 1)
            if is_joined or (is_default and keeps_hyphens and not split_count):
                joiners += character
        return joiners

    return select_joiners(False, Segmenter.letter_joiners), select_joiners(True, Segmenter.digit_joiners)


def _count_occurrences(pattern: re.Pattern[str], text: str) -> Counter[tuple[str, bool]]:
    """Count punctuation by character and by whether both neighbours are digits."""
    return Counter((character, (left + right).isdigit()) for left, character, right in pattern.findall(text))


def _infer_max_unsplit_length(lines: Sequence[str]) -> int:
    """Return the length of a long unit if the units often hold several sentences, as posts do, and otherwise 0."""
    multi_sentence_count = sum(any(find_terminator_boundaries(line.replace(" .", "."))) for line in lines)
    if multi_sentence_count <= MIN_MULTI_SENTENCE_RATIO * len(lines):
        return 0
    return sorted(map(len, lines))[int(UNSPLIT_LENGTH_QUANTILE * len(lines))]
