"""Escaping that keeps users' text from acting as terminal commands."""

import re

_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_control_characters(text: str) -> str:
    """Replace control characters other than tab, bidirectional overrides and surrogates by backslash escapes."""
    return _CONTROL_CHARACTER.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def escape_terminal_text(text: str) -> str:
    """Escape control characters, but keep line breaks."""
    return "\n".join(map(escape_control_characters, text.replace("\r\n", "\n").split("\n")))
