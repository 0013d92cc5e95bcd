"""Splitting a gazetteer file's lines into rows of cells."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from sidelight.errors import InputError, format_location
from sidelight.gazetteer.columns import Header, find_header

logger = logging.getLogger(__name__)

Row = tuple[int, list[str]]

SAMPLE_LINE_COUNT = 50
MAX_LINE_LENGTH = 1_000_000
_DELIMITERS = "\t;,|"
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
_SPREADSHEET_SEPARATOR_LINE = re.compile(r"sep=[\t;,|]\s*")
_LABEL_WITHOUT_TAB = re.compile(r"\S(?:[,;]|(?<!\|)\||  +)[^\W\d][\w-]*(?:[,;| ]|\s*$)")


def _unquote_cell(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"').strip() if match else cell


def _split_at_tabs(lines: Iterable[str]) -> Iterator[Row]:
    """Split without CSV quoting rules, since a name such as `"Weird Al" Yankovic` may start with a quote."""
    for line_number, line in enumerate(lines, 1):
        cells = [cell.strip() for cell in line.split("\t")]
        if any(cells):
            yield line_number, list(map(_unquote_cell, cells)) if '"' in line else cells


def _split_as_csv(lines: Iterable[str], delimiter: str, source: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line_number = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        message = f"malformed CSV ({error}). Enclose the cell in quotes and double each quote inside it."
        raise InputError(source, line_number, message) from error


def _limit_lines(lines: Iterable[str], source: str) -> Iterator[str]:
    for line_number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            message = f"the line exceeds the limit of {MAX_LINE_LENGTH:,} characters. Give one name per line."
            raise InputError(source, line_number, message)
        yield line


def _read_sample(lines: Iterator[str], source: str) -> list[str]:
    """Consume the first `SAMPLE_LINE_COUNT` non-empty lines. A spreadsheet's `sep=;` line becomes empty."""
    sample: list[str] = []
    sampled_count = 0
    for line in lines:
        sample.append("\n" if not sample and _SPREADSHEET_SEPARATOR_LINE.fullmatch(line) else line)
        sampled_count += bool(line.strip())
        if sampled_count == SAMPLE_LINE_COUNT:
            break
    if any("\0" in line for line in sample):
        message = "the file has NUL bytes, so it is binary or UTF-16. Export it as text, or give --encoding utf-16-le."
        raise InputError(source, None, message)
    return sample


def _split_sample(sample: Sequence[str], delimiter: str) -> list[list[str]]:
    """Split each line on its own and leniently, since `delimiter` may be the wrong one."""
    lines = (line[: csv.field_size_limit()].replace("\r", "").replace("\n", "") for line in sample)
    rows = (
        [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
        for line in lines
    )
    return [cells for cells in rows if any(cells)]


def _choose_delimiter(sample: Sequence[str], is_csv: bool, text_column: str | None) -> str:
    """Return the delimiter that gives a header of several columns; else, for CSV, the one that splits most rows."""
    tables = {delimiter: _split_sample(sample, delimiter) for delimiter in _DELIMITERS}
    for delimiter, rows in tables.items():
        header = find_header(rows, text_column)
        if header and len(header.cells) > 1 and (is_csv or len(header.columns) > 1):
            return delimiter
    if not is_csv:
        return "\t"
    split_counts = {delimiter: sum(len(cells) > 1 for cells in rows) for delimiter, rows in tables.items()}
    delimiter = max(split_counts, key=split_counts.__getitem__)
    return delimiter if 2 * split_counts[delimiter] > len(tables[delimiter]) else ","


def _warn_of_other_separator(sample: Sequence[str], source: str) -> None:
    lines = [line.strip() for line in sample if line.strip()]
    suspect_lines = [
        line for line in lines if "\t" not in line and "||" not in line and _LABEL_WITHOUT_TAB.search(line)
    ]
    if 2 * len(suspect_lines) > len(lines):
        logger.warning(
            "%s has no tabs, so each whole line, such as %r, was read as one name. If the lines have several columns, "
            "separate them with tabs or give the file the extension .csv.",
            source,
            suspect_lines[0][:80],
        )


def _check_unquoted_commas(rows: Sequence[Row], sample: Sequence[str], source: str) -> None:
    """Raise if a mostly one-column file has a row such as `Bank, The`, which may be one name or a name and a label."""
    wide_rows = [(line_number, cells) for line_number, cells in rows if sum(map(bool, cells)) > 1]
    if 2 * len(wide_rows) <= len(rows):
        for line_number, cells in wide_rows:
            if line_number <= len(sample) and sample[line_number - 1].lstrip().startswith(f"{cells[0]}, "):
                message = "the comma may be part of a name or precede a label. Quote the name, or add a header row."
                raise InputError(source, line_number, message)


def _warn_of_title(rows: Sequence[Row], source: str) -> None:
    """Warn if only the first rows have one cell, or if they precede a row that says `name`."""
    is_wide = [sum(map(bool, cells)) > 1 or "||" in cells[0] for _, cells in rows]
    narrow_count = is_wide.count(False)
    is_above_table = 0 < narrow_count < len(rows) / 2 and not any(is_wide[:narrow_count])
    if is_above_table or any(cells[0].lower() == "name" for _, cells in rows[1:3]):
        line_number, cells = rows[0]
        location = format_location(source, line_number)
        logger.warning("%s: %r was read as a name. If it is a title, delete it.", location, cells[0][:80])


def split_rows(
    lines: Iterator[str], source: str, is_csv: bool, text_column: str | None
) -> tuple[Header | None, Iterator[Row]]:
    """Return the header, if any, and the non-empty rows below it with their line numbers."""
    lines = _limit_lines(lines, source)
    sample = _read_sample(lines, source)
    delimiter = _choose_delimiter(sample, is_csv, text_column)
    if is_csv or delimiter != "\t":
        rows = _split_as_csv(chain(sample, lines), delimiter, source)
    else:
        _warn_of_other_separator(sample, source)
        rows = _split_at_tabs(chain(sample, lines))
    first_rows = list(islice(rows, SAMPLE_LINE_COUNT))
    header = find_header([cells for _, cells in first_rows], text_column)
    if header is None:
        if is_csv and delimiter == ",":
            _check_unquoted_commas(first_rows, sample, source)
        _warn_of_title(first_rows, source)
        return None, chain(first_rows, rows)
    if header.row_index:
        logger.warning("%s: skipped the title above the header on line %d.", source, first_rows[header.row_index][0])
    if header.unused_cells:
        logger.warning("%s: ignored the columns %s.", source, ", ".join(map(repr, header.unused_cells)))
    return header, chain(first_rows[header.row_index + 1 :], rows)
