"""JSON and JSON Lines with one document per record."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from sidelight.document import Document
from sidelight.errors import InputError
from sidelight.formats.detection import has_json_structure
from sidelight.formats.findings import quote_value
from sidelight.formats.json_records.fields import find_field, get_document_id
from sidelight.formats.json_records.values import iterate_json_values
from sidelight.formats.options import ReadOptions
from sidelight.formats.raw.field_names import TEXT_NAMES
from sidelight.formats.reading import read_stream_documents
from sidelight.formats.streams import TextStream

_EMPTY_ARRAY = re.compile(r"\s*\[\s*\]\s*")
_STRING_ARRAY = re.compile(r'\s*\[\s*"(?:[^"\\]|\\.)*+"\s*(?:,\s*"|\])')


def read_json_texts(stream: TextStream, options: ReadOptions) -> Iterator[Document]:
    """Yield a document for each record. Tokenised records and tools' exports go to the annotated-file reader."""
    head = stream.peek_text()
    names = [options.text_column] if options.text_column else TEXT_NAMES
    if _EMPTY_ARRAY.fullmatch(head):
        return
    if not _STRING_ARRAY.match(head) and (has_json_structure(stream, options) or not _is_plain(head, names)):
        yield from read_stream_documents(stream, options, "json", require_annotations=False)
        return
    for line, value in iterate_json_values(stream):
        for record in value if isinstance(value, list) else [value]:
            yield _build_document(record, names, stream.source, line)


def _is_plain(head: str, names: Sequence[str]) -> bool:
    """Return whether the first record is a string, or an object with a text field."""
    try:
        record, _ = json.JSONDecoder().raw_decode(head.lstrip("[ \t\r\n"))
    except (ValueError, RecursionError):
        return False
    if isinstance(record, str):
        return head.lstrip().startswith('"')
    return isinstance(record, dict) and _find_text_key(record, names) is not None


def _find_text_key(record: dict[str, Any], names: Sequence[str]) -> str | None:
    return find_field(record, names, (str, type(None)))


def _build_document(record: Any, names: Sequence[str], source: str, line: int) -> Document:
    if isinstance(record, str):
        return Document(record, source=source, line=line)
    if not isinstance(record, dict):
        raise InputError(source, line, f'expected an object such as {{"text": "…"}}, found {quote_value(record)}.')
    text_key = _find_text_key(record, names)
    if text_key is None:
        message = f"the record has no string field {names[0]!r}; its fields are {quote_value(list(record), 200)}"
        raise InputError(source, line, f"{message}. Add it, or name another field with --text-column.")
    id_key = find_field(record, ["id"], (str, int, float, type(None)))
    fields = {key: value for key, value in record.items() if key not in (text_key, id_key)}
    document_id = get_document_id({"id": record[id_key]}) if id_key else None
    return Document(record[text_key] or "", id=document_id, fields=fields, source=source, line=line)
