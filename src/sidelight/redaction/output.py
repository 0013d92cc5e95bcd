"""Redacted documents as plain text, JSON Lines or a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sidelight.document import Document
from sidelight.errors import InputError, SidelightError
from sidelight.formats.records import build_record, serialise_record
from sidelight.redaction.input import RedactionInput, RowDocument, TextDocument
from sidelight.redaction.redactor import Redaction
from sidelight.rendering.spreadsheet import format_rows

_FORMATS_BY_SUFFIX = {".txt": "text", ".md": "text", ".jsonl": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv"}
_DELIMITERS = {"csv": ",", "tsv": "\t"}


@dataclass(frozen=True)
class RedactionRenderer:
    """`column_names` are a table's columns other than its id and text."""

    format_name: str
    column_names: Sequence[str] = ()

    def render_header(self) -> str:
        if self.format_name not in _DELIMITERS:
            return ""
        return "\ufeff" + format_rows([["id", "text", *self.column_names]], _DELIMITERS[self.format_name])

    def render_document(self, redaction: Redaction) -> str:
        document, original = redaction.document, redaction.original
        if self.format_name == "jsonl":
            return serialise_record(build_record(document)) + "\n"
        if self.format_name == "text":
            return document.text + (original.terminator if isinstance(original, TextDocument) else "\n")
        if not set(original.fields) <= set(self.column_names):
            message = "the record has fields that are not in the first table's header. Use --to jsonl or --drop-fields."
            raise InputError(original.source, original.line, message)
        values = dict(zip(original.fields, document.fields.values(), strict=True))
        row = [document.id, document.text, *map(values.get, self.column_names)]
        return format_rows([row], _DELIMITERS[self.format_name])

    def render_footer(self) -> str:
        return ""


def select_renderer(
    format_name: str | None, path: Path | None, source: RedactionInput, first_document: Document | None = None
) -> RedactionRenderer:
    """Use `format_name`, else the suffix of `path`, else plain text for one plain text, else JSON Lines."""
    input_count = len(source.texts) + len(source.files)
    is_one_text = input_count == 1 and isinstance(first_document, TextDocument)
    suffix = path.suffix.lower() if path else ""
    if suffix and not format_name and suffix not in _FORMATS_BY_SUFFIX:
        raise SidelightError(f"--output {path}: the suffix names no format. Use .txt, .jsonl, .csv or .tsv, or --to.")
    format_name = format_name or _FORMATS_BY_SUFFIX.get(suffix, "text" if is_one_text else "jsonl")
    if format_name not in _FORMATS_BY_SUFFIX.values():
        raise SidelightError(f"--to {format_name} is unknown. Use text, jsonl, csv or tsv.")
    if format_name == "text" and source.files and input_count > 1:
        raise SidelightError("Plain text would join the inputs without a boundary. Use --to jsonl, or give one input.")
    return RedactionRenderer(
        format_name, list(first_document.fields) if isinstance(first_document, RowDocument) else []
    )
