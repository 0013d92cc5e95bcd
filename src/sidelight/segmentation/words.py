"""Word boundaries: one regular expression per set of rules."""

import re
from dataclasses import dataclass
from functools import lru_cache

import regex

from sidelight.document import Span
from sidelight.segmentation.characters import EXTENDING, UNSPACED, WHITESPACE

# Abbreviations that are rarely also a word, so their period is part of them.
ABBREVIATIONS = (
    "Mr Mrs Ms Dr Prof St Mt Ft Jr Sr Inc Corp Co Ltd Bros Gen Gov Sen Rep Rev Lt Col Sgt Capt Maj Adm Ave Blvd "
    "Jan Feb Aug Sept Oct Nov Dec vs"
).split()

# A joiner in the settings also stands for its typographic variants.
JOINER_VARIANTS = {"'": "'’", "-": "-\u2010\u2011"}

CLITIC = r"(?:[nN]['’][tT]|['’](?:[smdSMD]|re|ve|ll|RE|VE|LL))"


@dataclass(frozen=True)
class WordRules:
    """How words are delimited. The defaults follow CoNLL-2003, and keep URLs, @mentions and #hashtags whole.

    Attributes:
        letter_joiners: Punctuation that stays inside a word between two alphanumerics, unless both are digits.
        digit_joiners: Punctuation that stays inside a word between two digits.
        split_clitics: Whether 's, n't and the like are words of their own.
        keep_abbreviations: Whether the periods of "U.S." and "Mr." belong to the word.
        keep_urls: Whether a URL is one word.
        keep_mentions: Whether a leading @ or # belongs to the word.
        keep_punctuation_runs: Whether "...", "--" and "?!" are one word each.
    """

    letter_joiners: str = "&'-.@_"
    digit_joiners: str = ",-./:"
    split_clitics: bool = True
    keep_abbreviations: bool = True
    keep_urls: bool = True
    keep_mentions: bool = True
    keep_punctuation_runs: bool = True


@dataclass(frozen=True)
class _Alphabet:
    """Patterns for the parts of a word. `prefix` and `suffix` complete its first and last grapheme cluster."""

    alphanumeric: str
    continuation: str
    uppercase: str
    soft_joiner: str
    other: str
    prefix: str = ""
    suffix: str = ""


_ASCII_ALPHABET = _Alphabet("[A-Za-z0-9]", "[A-Za-z0-9]", "[A-Z]", "\xad", r"\S")

# U+3164 and U+FFA0 are invisible letters.
_ALPHANUMERIC = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}{EXTENDING}\p{{GCB=Prepend}}\p{{Extended_Pictographic}}\u3164\uffa0]]"
_UNICODE_ALPHABET = _Alphabet(
    alphanumeric=f"[a-zA-Z{_ALPHANUMERIC}]",
    continuation=f"[a-zA-Z{_ALPHANUMERIC}{EXTENDING}]",
    uppercase=r"\p{Lu}",
    soft_joiner=r"[\xad\u2060]",
    other=rf"\p{{Regional_Indicator}}{{2}}|(?=\p{{Hangul}})\X|[^{WHITESPACE}]",
    prefix=r"\p{GCB=Prepend}*",
    suffix=rf"(?:[{EXTENDING}]|(?<=\u200d)\p{{Extended_Pictographic}})*+",
)


def find_word_spans(text: str, rules: WordRules) -> list[Span]:
    return [match.span() for match in _compile_word_pattern(rules, text.isascii()).finditer(text)]


@lru_cache(maxsize=64)
def _compile_word_pattern(rules: WordRules, is_ascii: bool) -> re.Pattern[str]:
    """`re` is several times faster than `regex`, but has no Unicode properties."""
    if is_ascii:
        return re.compile(_build_word_pattern(rules, _ASCII_ALPHABET))
    return regex.compile(_build_word_pattern(rules, _UNICODE_ALPHABET), regex.V1)


def _build_word_pattern(rules: WordRules, alphabet: _Alphabet) -> str:
    alphanumeric, continuation, uppercase = alphabet.alphanumeric, alphabet.continuation, alphabet.uppercase
    alternatives = []
    if rules.keep_urls:
        alternatives.append(rf"(?:https?://|www\.)(?:[-._~:/?#@!$&*+,;=%]*+{continuation}++)++/?")
    if rules.keep_mentions:
        alternatives.append(rf"[@#](?<!{continuation}.)_*+{alphanumeric}(?:{continuation}++|_)*+")
    if rules.keep_abbreviations:
        alternatives.append(rf"(?:[A-Za-z]\.){{2,8}}+(?!-?{continuation})|{uppercase}\.(?=\s{uppercase})")
        alternatives.append(rf"(?=[A-Zv])(?:{'|'.join(ABBREVIATIONS)})\.(?![a-z.])")
    if rules.split_clitics:
        alternatives.append(f"{CLITIC}(?!{continuation})")
    alternatives.append(_build_compound_pattern(rules, alphabet))
    if rules.keep_punctuation_runs:
        alternatives.append(r"\.{2,}|-{2,}|[!?]{2,}")
    alternatives.append(alphabet.other)
    return rf"(?=\S){alphabet.prefix}(?:{'|'.join(alternatives)}){alphabet.suffix}"


def _build_compound_pattern(rules: WordRules, alphabet: _Alphabet) -> str:
    """Return the pattern for alphanumeric runs that joiners connect."""
    run = f"{alphabet.alphanumeric}{alphabet.continuation}*"
    joiners = [alphabet.soft_joiner]
    if rules.letter_joiners:
        joiners.append(rf"{_build_joiner_set(rules.letter_joiners)}(?!(?<=\d.)\d)")
    if rules.digit_joiners:
        joiners.append(rf"{_build_joiner_set(rules.digit_joiners)}(?<=\d.)(?=\d)")
    joiner = f"(?:{'|'.join(joiners)})"
    if rules.keep_abbreviations:
        joiner = rf"(?:{joiner}|\.-(?<=\.[A-Z]\.-))"  # U.S.-based
    if rules.split_clitics:
        run += f"(?!(?<=[nN])['’][tT](?!{alphabet.continuation}))"  # Backtracks over the "n" of "n't".
        joiner = f"(?!{CLITIC}(?!{alphabet.continuation})){joiner}"
    return f"{run}(?:{joiner}{run})*+"


def _build_joiner_set(joiners: str) -> str:
    return f"[{re.escape(''.join(JOINER_VARIANTS.get(joiner, joiner) for joiner in joiners))}]"
