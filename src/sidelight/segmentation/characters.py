"""Character classes, as the contents of a `regex.V1` character set."""

import regex

# The characters for which `str.isspace` is true. The `\s` of `regex` omits U+001C to U+001F.
WHITESPACE = r"\s\x1c-\x1f"

# Letters and marks of scripts without spaces between words. Line-break class SA covers Thai, Lao, Khmer and Myanmar.
# Hangul is included because Korean attaches particles to names without a space.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{Hangul}\p{Line_Break=SA}"
    r"\u3006\u3031-\u3035\u303c\u30fc\uff70\uff9e\uff9f"
)

# Characters that continue the preceding grapheme cluster.
EXTENDING = r"\p{M}\p{GCB=Extend}\p{GCB=SpacingMark}\u200d"

_UNSPACED_CHARACTER = regex.compile(f"[{UNSPACED}]")


def is_unspaced(character_or_word: str) -> bool:
    """Return whether the first character belongs to a script without spaces between words, such as Han or Thai."""
    return character_or_word >= "\u02ea" and _UNSPACED_CHARACTER.match(character_or_word) is not None
