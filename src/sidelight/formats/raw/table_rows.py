"""Rows of a CSV or TSV file whose cells may be long and span several lines."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator

from sidelight.errors import InputError
from sidelight.formats.streams import MAX_DOCUMENT_BYTES, check_document_size, count_bytes

TableRow = tuple[int, list[str]]
"""The line on which the row starts, and its cells."""


class _ReplayableLines:
    """Records the lines of the current row, so that they can be parsed again."""

    def __init__(self, lines: Iterable[str], source: str) -> None:
        self._lines = iter(lines)
        self._source = source
        self._pending_lines: deque[str] = deque()
        self._row_lines: list[str] = []
        self._row_byte_count = 0
        self.row_start = 1

    def __iter__(self) -> "_ReplayableLines":
        return self

    def __next__(self) -> str:
        line = self._pending_lines.popleft() if self._pending_lines else next(self._lines)
        self._row_lines.append(line)
        self._row_byte_count += count_bytes(line)
        check_document_size(self._row_byte_count, self._source, self.row_start, "row")
        return line

    def finish_row(self) -> None:
        self.row_start += len(self._row_lines)
        self._row_lines, self._row_byte_count = [], 0

    def rewind_to_first_line(self) -> str:
        """Make the row's first line the whole row, and return it."""
        self._pending_lines.extendleft(reversed(self._row_lines[1:]))
        del self._row_lines[1:]
        return self._row_lines[0]


def iterate_table_rows(lines: Iterable[str], delimiter: str, skips_spaces: bool, source: str) -> Iterator[TableRow]:
    """Yield the rows that have a non-blank cell.

    Spreadsheets quote TSV cells and most other tools do not, so a TSV row that is not validly quoted is split at tabs.
    """
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES + 1))
    replayable_lines = _ReplayableLines(lines, source)
    reader = csv.reader(replayable_lines, delimiter=delimiter, skipinitialspace=skips_spaces, strict=True)
    while True:
        try:
            cells = next(reader, None)
        except csv.Error as error:
            if delimiter != "\t":
                remedy = 'Enclose the cell in quotation marks, and write "" for each one inside it.'
                message = f"the row is not valid CSV ({error}). {remedy}"
                raise InputError(source, replayable_lines.row_start, message) from error
            cells = replayable_lines.rewind_to_first_line().rstrip("\r\n").split("\t")
        if cells is None:
            return
        if any(cell.strip().strip("\x1a") for cell in cells):
            yield replayable_lines.row_start, cells
        replayable_lines.finish_row()
