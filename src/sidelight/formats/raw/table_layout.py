"""The delimiter, header and text column of a table with one document per row."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from sidelight.errors import InputError
from sidelight.formats.findings import quote_value
from sidelight.formats.raw.field_names import ID_NAMES, TEXT_NAMES, normalise_name
from sidelight.formats.raw.table_rows import TableRow, iterate_table_rows

DELIMITERS = (",", "\t", ";", "|")
SAMPLE_ROW_COUNT = 20


@dataclass(frozen=True)
class TableLayout:
    """`header_line` is 0 for a table without a header. `text_index` counts from 0."""

    delimiter: str
    header_line: int
    header: Sequence[str]
    text_index: int


def find_table_layout(head: str, text_column: str | None, default_delimiter: str, source: str) -> TableLayout:
    """Infer the layout from `head`, the start of the file. Of several headers, the one with most columns wins."""
    delimiters = sorted(DELIMITERS, key=lambda delimiter: delimiter != default_delimiter)
    samples = {delimiter: _sample_rows(head, delimiter) for delimiter in delimiters}
    is_numbered = text_column is not None and text_column.removeprefix("-").isdecimal()
    names = [normalise_name(text_column)] if text_column and not is_numbered else TEXT_NAMES
    header_names = [*names, *ID_NAMES] if is_numbered else names
    layouts = [layout for item in samples.items() for layout in _find_headers(*item, header_names)]
    layout = max(layouts, key=lambda layout: _count_values(layout.header), default=None)
    if layout and not is_numbered:
        return layout
    delimiter = max(delimiters, key=lambda item: (min((len(row[1]) for row in samples[item]), default=0), item == "\t"))
    first_line, first_cells = next(iter(samples[delimiter]), (1, []))
    if text_column and is_numbered:
        layout = layout or TableLayout(delimiter, 0, [""] * len(first_cells), 0)
        text_index = _resolve_column_number(int(text_column), len(layout.header), source)
        return TableLayout(layout.delimiter, layout.header_line, layout.header, text_index)
    raise InputError(
        source,
        first_line,
        f"no column is named {quote_value(text_column or 'text')}; the first row is {quote_value(first_cells, 200)}. "
        "Give the column's name or number with --text-column, or --format text if this is not a table.",
    )


def _sample_rows(head: str, delimiter: str) -> list[TableRow]:
    rows: list[TableRow] = []
    with suppress(InputError):  # The reader reports invalid CSV if this delimiter is chosen.
        for row in islice(iterate_table_rows(io.StringIO(head, newline=""), delimiter, True, ""), SAMPLE_ROW_COUNT):
            rows.append(row)
    return rows


def _find_headers(delimiter: str, rows: Sequence[TableRow], names: Sequence[str]) -> Iterator[TableLayout]:
    """Yield rows that have one of `names`. Unless it is the first name, the rows above must be narrower."""
    max_value_count = 0
    for line, cells in rows:
        keys = list(map(normalise_name, cells))
        name = next((name for name in names if name in keys), None)
        if name and (name == names[0] or _count_values(cells) > max_value_count):
            yield TableLayout(delimiter, line, cells, keys.index(name))
        if name and _count_values(cells) > 1:
            return
        max_value_count = max(max_value_count, _count_values(cells))


def _count_values(cells: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _resolve_column_number(number: int, column_count: int, source: str) -> int:
    if not 1 <= abs(number) <= column_count:
        raise InputError(source, None, f"--text-column {number} is not a column. Give 1 to {column_count}, or a name.")
    return number - 1 if number > 0 else column_count + number
