"""Splitting of lines into cells."""

import csv
import re
from collections.abc import Iterable, Iterator

from sidelight.errors import InputError

WHITESPACE = " "
DELIMITERS = (WHITESPACE, ",", ";", "|")
DOCUMENT_MARKER = "-DOCSTART-"

Row = tuple[int, str, list[str]]
"""The line number, the line without its terminator, and the cells, of which an empty row has none."""

_QUOTED_CELL = re.compile(r'"((?:[^"]|"")+)"')


def iterate_rows(lines: Iterable[str], delimiter: str, source: str) -> Iterator[Row]:
    """Yield rows. With `WHITESPACE`, a line is split at tabs if it has any, and otherwise at ASCII spaces."""
    if delimiter != WHITESPACE:
        yield from _iterate_csv_rows(lines, delimiter, source)
        return
    for number, line in enumerate(lines, 1):
        line = line.rstrip("\r\n")
        yield number, line, _split_whitespace(line)


def quote_cell(cell: str) -> str:
    """Quote a cell of a tab-separated row only if `iterate_rows` would otherwise unquote it."""
    is_ambiguous = '""' in cell and (match := _QUOTED_CELL.fullmatch(cell)) and '""' in match[1]
    return '"' + cell.replace('"', '""') + '"' if is_ambiguous else cell


def _split_whitespace(line: str) -> list[str]:
    content = line.rstrip(" \t\x1a")
    if not content or content.isspace():
        return []
    if "\t" in content:
        cells = [cell.strip(" ") for cell in content.split("\t")]
        return _remove_quotes(cells) if '"' in content else cells
    cells = content.split(" ")
    return [cell for cell in cells if cell] if "" in cells else cells


def _remove_quotes(cells: list[str]) -> list[str]:
    """Undo a spreadsheet's quoting. CoNLL has none, so a cell such as `"a"` stays unless the last is quoted too."""
    is_row_quoted = _QUOTED_CELL.fullmatch(cells[-1]) is not None
    return [
        match[1].replace('""', '"')
        if (match := _QUOTED_CELL.fullmatch(cell)) and (is_row_quoted or '""' in match[1])
        else cell
        for cell in cells
    ]


def _iterate_csv_rows(lines: Iterable[str], delimiter: str, source: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    number = 1
    remedy = 'Close the quotation mark; a word that is one is written """".'
    try:
        for cells in reader:
            if reader.line_num > number and any(delimiter in cell and cell.strip().count("\n") for cell in cells):
                raise InputError(source, number, f"a quoted cell continues into the following rows. {remedy}")
            cells = [cell.strip(" \t") for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            yield number, delimiter.join(cells), cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(source, number, f"the row is not valid CSV ({error}). {remedy}") from error
