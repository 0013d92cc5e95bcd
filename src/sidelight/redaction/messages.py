"""Warnings and errors without the input that the readers quote in them."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

from sidelight.errors import InputError, format_location
from sidelight.formats.raw.field_names import TEXT_NAMES

WITHHELD = "(withheld)"

# A quoted value may be truncated before its closing quote, so everything from the first value to the last is withheld.
_QUOTATION = re.compile(
    rf"""(?P<constant>(?i:'(?:{"|".join(TEXT_NAMES)})')|{{"text": "…"}})|[\[{{]*(?<!\w)['"].*['"…][\]}}]*""", re.DOTALL
)


def withhold_quotations(message: str) -> str:
    return _QUOTATION.sub(lambda match: match["constant"] or WITHHELD, message)


def _filter_record(record: logging.LogRecord) -> bool:
    if record.name.startswith("sidelight.formats"):
        record.msg, record.args = withhold_quotations(record.getMessage()), None
    return True


@contextmanager
def withhold_quoted_input() -> Iterator[None]:
    """Remove quoted input from the block's InputError, and from what the handlers of the logger `sidelight` emit."""
    handlers = list(logging.getLogger("sidelight").handlers)
    for handler in handlers:
        handler.addFilter(_filter_record)
    try:
        yield
    except InputError as error:
        message = str(error).removeprefix(f"{format_location(error.source, error.line)}: ")
        raise InputError(error.source, error.line, withhold_quotations(message)) from None
    finally:
        for handler in handlers:
            handler.removeFilter(_filter_record)
