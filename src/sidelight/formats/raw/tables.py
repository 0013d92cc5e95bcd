"""CSV and TSV with one document per row."""

import logging
from collections.abc import Iterator, Sequence

from sidelight.document import Document
from sidelight.errors import InputError
from sidelight.formats.findings import FindingLog, quote_value
from sidelight.formats.options import ReadOptions
from sidelight.formats.raw.detection import get_suffix
from sidelight.formats.raw.field_names import ID_NAMES, normalise_name
from sidelight.formats.raw.table_layout import TableLayout, find_table_layout
from sidelight.formats.raw.table_rows import iterate_table_rows
from sidelight.formats.streams import TextStream

logger = logging.getLogger(__name__)


def read_table(stream: TextStream, options: ReadOptions) -> Iterator[Document]:
    """Yield a document for each non-blank row. The other columns become its fields."""
    head, source = stream.peek_text(), stream.source
    is_tsv = options.format == "tsv" or get_suffix(source) == ".tsv"
    layout = find_table_layout(head, options.text_column, "\t" if is_tsv else ",", source)
    builder = _RowConverter(layout, source)
    if not options.text_column and normalise_name(layout.header[layout.text_index]) != "text":
        name = quote_value(layout.header[layout.text_index])
        logger.info("%s: reading column %s. Choose another with --text-column.", source, name)
    finding_log = FindingLog()
    for line, cells in iterate_table_rows(stream.iterate_lines(), layout.delimiter, _is_padded(head, layout), source):
        if line < layout.header_line:
            finding_log.add_finding("skipped rows above the header", source, line, quote_value(cells))
        elif line > layout.header_line and cells == layout.header:
            finding_log.add_finding("skipped repeated headers", source, line)
        elif line > layout.header_line:
            yield builder.build_document(cells, line)
    finding_log.log_summary()


def _is_padded(head: str, layout: TableLayout) -> bool:
    """Return whether the header has a space after its delimiters. Otherwise a leading space is part of a cell."""
    header = head.splitlines()[layout.header_line - 1] if layout.header_line else ""
    return f"{layout.delimiter} " in header


class _RowConverter:
    def __init__(self, layout: TableLayout, source: str) -> None:
        self._source = source
        self._names = _name_columns(layout.header)
        self._text_name = self._names[layout.text_index]
        self._is_named = [bool(cell.strip()) or not layout.header_line for cell in layout.header]
        names_by_key = {normalise_name(name): name for name in self._names if name != self._text_name}
        self._id_name = next((names_by_key[key] for key in ID_NAMES if key in names_by_key), None)

    def build_document(self, cells: list[str], line: int) -> Document:
        column_count = len(self._names)
        if any(cell.strip() for cell in cells[column_count:]):
            message = f"the row has {len(cells)} cells, but the table has {column_count} column(s)"
            raise InputError(self._source, line, f"{message}. Put quotation marks around cells that hold a delimiter.")
        padded_cells = cells + [""] * (column_count - len(cells))
        fields = {
            name: cell
            for name, cell, is_named in zip(self._names, padded_cells, self._is_named, strict=False)
            if is_named or cell
        }
        text = fields.pop(self._text_name, "")
        document_id = fields[self._id_name].strip() if self._id_name else None
        if self._id_name and normalise_name(self._id_name) == "id":
            del fields[self._id_name]
        return Document(text, id=document_id or None, fields=fields, source=self._source, line=line)


def _name_columns(header: Sequence[str]) -> list[str]:
    """Return a distinct name for each column."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{number}"
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)
