"""The first rows of a column file, from which its layout is inferred."""

import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from sidelight.errors import InputError
from sidelight.formats.columns.rows import DELIMITERS, DOCUMENT_MARKER, WHITESPACE, Row, iterate_rows
from sidelight.formats.options import ReadOptions
from sidelight.formats.streams import PEEK_CHARACTERS
from sidelight.tag_schemes import parse_tag

WORD_NAME = re.compile(r"(word|token|form)s?([ _]?text)?|text|単語")
TAG_NAME = re.compile(r"((gold|true|pred\w*|ner?|bio|iob2?|entity)[ _:-]?)?(tag|label)s?|ner?|bio|iob2?|entity|タグ")
MAX_TITLE_ROWS = 10


@dataclass(frozen=True)
class Sample:
    """`rows` are the data rows that have the most common cell count. `header_line` is 0 without a header."""

    delimiter: str
    header: list[str]
    header_line: int
    rows: list[Row]
    irregular_row_count: int

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        return list(zip(*(cells for _, _, cells in self.rows), strict=True))

    @cached_property
    def tag_shares(self) -> list[float]:
        """For each column, the share of its cells that are `O` or a prefixed tag."""
        return [sum(map(is_tag, column)) / len(column) for column in self.columns]


def is_tag(cell: str) -> bool:
    return bool(parse_tag(cell).prefix)


def build_sample(head: str, options: ReadOptions) -> Sample:
    """Split `head`, the start of a file, at the delimiter that best exposes a column of tags."""
    lines = io.StringIO(head, newline="").readlines()
    if len(head) >= PEEK_CHARACTERS:
        lines.pop()
    samples = []
    for delimiter in filter(lambda delimiter: delimiter == WHITESPACE or delimiter in head, DELIMITERS):
        samples.append(_split_sample(lines, delimiter, options))
        if _rate_sample(samples[-1])[0] > 0.9:
            break
    return max(samples, key=_rate_sample)


def _rate_sample(sample: Sample) -> tuple[float, bool, float]:
    if len(sample.columns) < 2:
        return 0, False, 0
    regular_share = len(sample.rows) / (len(sample.rows) + sample.irregular_row_count)
    return max(sample.tag_shares) * regular_share, bool(sample.header), regular_share


def _split_sample(lines: list[str], delimiter: str, options: ReadOptions) -> Sample:
    rows: list[Row] = []
    with suppress(InputError):  # The reader reports invalid CSV if this delimiter is chosen.
        for row in iterate_rows(lines, delimiter, ""):
            if row[2] and not row[1].upper().startswith(DOCUMENT_MARKER):
                rows.append(row)
    header_line, header = _find_header(rows, options)
    rows = [row for row in rows if row[0] > header_line and not _is_excluded(row)]
    # Rows lose their trailing empty cells when they are split; the header shows how many there were.
    rows = [(number, line, cells + [""] * (len(header) - len(cells))) for number, line, cells in rows]
    cell_counts = Counter(len(cells) for _, _, cells in rows)
    column_count = max(cell_counts, key=lambda count: (count > 1, cell_counts[count]), default=0)
    regular_rows = [row for row in rows if len(row[2]) == column_count]
    return Sample(delimiter, header, header_line, regular_rows, len(rows) - len(regular_rows))


def _is_excluded(row: Row) -> bool:
    """Return whether a row may be a comment or a CLNER context, neither of which shows the layout."""
    _, line, cells = row
    return (line.startswith("#") and not is_tag(cells[-1])) or cells[-1] in ("B-X", "S-X")


def _find_header(rows: list[Row], options: ReadOptions) -> tuple[int, list[str]]:
    given_names = {name.lower() for name in (options.tag_column, options.text_column) if name and name[-1].isalpha()}
    for number, line, cells in islice(rows, MAX_TITLE_ROWS):
        names = [cell.lower() for cell in cells]
        if line.startswith("# global.columns"):
            return number, line.partition("=")[2].lower().split()
        has_word_name, has_tag_name = any(map(WORD_NAME.fullmatch, names)), any(map(TAG_NAME.fullmatch, names))
        has_tags = any(map(is_tag, cells))
        is_named = (has_word_name and has_tag_name) or given_names.intersection(names)
        if not has_tags and len(cells) > 1 and is_named and not line.startswith("# "):
            return number, names
        if has_tags and not line.startswith("#"):
            break
    return _find_partly_named_header(rows)


def _find_partly_named_header(rows: list[Row]) -> tuple[int, list[str]]:
    """Accept a row directly above the first tagged row if it has a known name and the same cell count."""
    for (number, line, cells), (_, _, next_cells) in pairwise(rows[:MAX_TITLE_ROWS]):
        names = [cell.lower() for cell in cells]
        if any(map(is_tag, cells)):
            break
        has_name = any(WORD_NAME.fullmatch(name) or TAG_NAME.fullmatch(name) for name in names)
        if has_name and len(cells) == len(next_cells) and any(map(is_tag, next_cells)) and line[0] != "#":
            return number, names
    return 0, []
