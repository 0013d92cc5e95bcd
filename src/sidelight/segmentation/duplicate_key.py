"""The key by which a sentence is excluded from its own search results."""

import unicodedata

import regex

_IGNORED_ASCII_BYTES = bytes(code for code in range(128) if not chr(code).isalnum())
# Variation selectors are marks by category; keeping them would give unrelated emoji the same key.
_IGNORED_CHARACTERS = regex.compile(r"[[^\p{L}\p{M}\p{N}]\p{Variation_Selector}]+", regex.V1)


def compute_duplicate_key(text: str) -> str:
    """Return the letters, combining marks and digits after NFKC and case folding, or `text` if there are none."""
    if text.isascii():
        return text.encode().translate(None, _IGNORED_ASCII_BYTES).lower().decode() or text
    return _IGNORED_CHARACTERS.sub("", unicodedata.normalize("NFKC", text).casefold()) or text
