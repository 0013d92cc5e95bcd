"""JSON and JSON Lines with one document per record."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sidelight.document import Document
from sidelight.errors import InputError
from sidelight.formats.detection import has_json_structure
from sidelight.formats.findings import quote_value
from sidelight.formats.json_records.fields import find_field, get_document_id, get_value
from sidelight.formats.json_records.values import iterate_json_values
from sidelight.formats.options import ReadOptions
from sidelight.formats.raw.field_names import TEXT_NAMES
from sidelight.formats.reading import read_stream_documents
from sidelight.formats.streams import TextStream

_TEXT_TYPES = (str, type(None))
_EMPTY_ARRAY = re.compile(r"\s*\[\s*\]\s*")
_STRING_ARRAY = re.compile(r'\s*\[\s*"(?:[^"\\]|\\.)*+"\s*(?:,\s*"|\])')


logger = logging.getLogger(__name__)


def read_json_texts(stream: TextStream, options: ReadOptions) -> Iterator[Document]:
    """Yield a document for each record. Tokenised records and tools' exports go to the annotated-file reader."""
    head = stream.peek_text()
    if _EMPTY_ARRAY.fullmatch(head):
        return
    text_name = _choose_text_name(head, [options.text_column] if options.text_column else TEXT_NAMES)
    if text_name is None or has_json_structure(stream, options):
        yield from read_stream_documents(stream, options, "json", require_annotations=False)
        return
    if not options.text_column and text_name.lower() != "text":
        logger.info("%s: reading field %r. Choose another with --text-column.", stream.source, text_name)
    for line, value in iterate_json_values(stream):
        for record in value if isinstance(value, list) else [value]:
            yield _build_document(record, text_name, stream.source, line)


def _choose_text_name(head: str, names: Sequence[str]) -> str | None:
    """Return the text field of the first record, or None unless that is a string or a plain record."""
    if _STRING_ARRAY.match(head) or head.lstrip().startswith('"'):
        return names[0]
    try:
        record, _ = json.JSONDecoder().raw_decode(head.lstrip("[ \t\r\n"))
    except (ValueError, RecursionError):
        return None
    key = find_field(record, names, _TEXT_TYPES) if isinstance(record, dict) else None
    return None if key is None or (key.lower() != names[0].lower() and _is_wrapper(record)) else key


def _is_wrapper(record: dict[str, Any]) -> bool:
    """Return whether `record` holds a list of records, beside metadata such as a description."""
    items = get_value(record, ("data", "documents", "records", "examples", "items"), list)
    return bool(items) and isinstance(items[0], dict)


def _build_document(record: Any, text_name: str, source: str, line: int) -> Document:
    if isinstance(record, str):
        return Document(record, source=source, line=line)
    if not isinstance(record, dict):
        raise InputError(source, line, f'expected an object such as {{"text": "…"}}, found {quote_value(record)}.')
    text_key = find_field(record, [text_name], _TEXT_TYPES)
    if text_key is None:
        message = f"the record has no string field {text_name!r}; its fields are {quote_value(list(record), 200)}"
        raise InputError(source, line, f"{message}. Add it, or name another field with --text-column.")
    id_key = find_field(record, ["id"], (str, int, float, type(None)))
    fields = {key: value for key, value in record.items() if key not in (text_key, id_key)}
    document_id = get_document_id({"id": record[id_key]}) if id_key else None
    return Document(record[text_key] or "", id=document_id, fields=fields, source=source, line=line)
