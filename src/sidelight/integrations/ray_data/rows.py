"""Conversion between Documents and the rows of Arrow tables."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import regex

from sidelight.document import Context, Document, Sentence
from sidelight.errors import SidelightError
from sidelight.formats.records import COLLISION_PREFIX

# The parts of a record that have no fixed Arrow type, as JSON: its other fields, and its given words and contexts.
RECORD_COLUMN = "sidelight_record"
ORIGIN_COLUMN = "sidelight_origin"
ORIGIN_TYPE = pa.struct({"source": pa.string(), "line": pa.int64()})
ENTITY_TYPE = pa.struct(
    {
        "start": pa.int64(),
        "end": pa.int64(),
        "text": pa.string(),
        "label": pa.string(),
        "score": pa.float64(),
        "kb_id": pa.string(),
    }
)
_SCHEMA = pa.schema({"id": pa.string(), "text": pa.string(), RECORD_COLUMN: pa.string(), ORIGIN_COLUMN: ORIGIN_TYPE})
_SURROGATE = regex.compile(r"\p{Surrogate}")


def replace_surrogates(text: str) -> str:
    """Arrow strings cannot hold lone surrogates. The replacement keeps every offset."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def set_column(table: pa.Table, name: str, values: pa.Array) -> pa.Table:
    """Append the column `name`. An existing column of that name is kept under the prefix `input_`."""
    free_name = name
    while free_name in table.column_names:
        free_name = COLLISION_PREFIX + free_name
    names = [free_name if column_name == name else column_name for column_name in table.column_names]
    return table.rename_columns(names).append_column(name, values)


def encode_table(documents: Sequence[Document]) -> pa.Table:
    return pa.Table.from_pylist([_encode_row(document) for document in documents], _SCHEMA)


def _encode_row(document: Document) -> dict[str, Any]:
    text = replace_surrogates(document.text)
    record: dict[str, Any] = {"fields": dict(document.fields)}
    if text != document.text:
        record["text"] = document.text
    if document.sentences:
        record["is_tokenised"] = document.is_tokenised
        record["sentences"] = [
            [sentence.word_spans, [context.text for context in sentence.contexts]] for sentence in document.sentences
        ]
    return {
        "id": document.id and replace_surrogates(document.id),
        "text": text,
        RECORD_COLUMN: json.dumps(record),
        ORIGIN_COLUMN: {"source": replace_surrogates(document.source), "line": document.line},
    }


def decode_table(table: pa.Table) -> Iterator[Document]:
    """Yield a Document without entities for each row. Columns other than `id` and `text` become its fields."""
    return map(_decode_row, table.to_pylist())


def _decode_row(row: dict[str, Any]) -> Document:
    if not isinstance(row.get("text", ...), str | None):
        raise SidelightError(f"The dataset has no string column `text`; its columns are {list(row)}. Add that column.")
    record = json.loads(row.pop(RECORD_COLUMN, None) or "{}")
    origin = row.pop(ORIGIN_COLUMN, None) or {"source": "<dataset>"}
    document_id, text = row.pop("id", None), record.get("text", row.pop("text") or "")
    sentences = tuple(
        Sentence(text[spans[0][0] : spans[-1][1]], tuple(map(tuple, spans)), tuple(map(Context, contexts)))
        for spans, contexts in record.get("sentences", ())
    )
    return Document(
        text,
        id=None if document_id is None else str(document_id),
        sentences=sentences,
        is_tokenised=record.get("is_tokenised", False),
        fields=record.get("fields", {}) | row,
        **origin,
    )
