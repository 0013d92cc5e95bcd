"""CoNLL columns, and CSV or TSV with one word per row."""

import re
from collections.abc import Iterable, Iterator

from sidelight.document import Document
from sidelight.formats.columns.layout import Layout, choose_layout
from sidelight.formats.columns.rows import DOCUMENT_MARKER, WHITESPACE, Row, iterate_rows
from sidelight.formats.columns.sample import Sample, build_sample, is_tag
from sidelight.formats.columns.sentences import RowGroup, assemble_documents
from sidelight.formats.findings import quote_value
from sidelight.formats.read_state import ReadState
from sidelight.formats.streams import PEEK_CHARACTERS, TextStream

_MULTIWORD_ID = re.compile(r"\d+[-.]\d+")
_DOCUMENT_MARKERS = (DOCUMENT_MARKER, DOCUMENT_MARKER.lower())


def read_conll(stream: TextStream, state: ReadState) -> Iterator[Document]:
    head = stream.peek_text()
    sample = build_sample(head, state.options)
    if not sample.rows and len(head) >= PEEK_CHARACTERS:
        next(stream.iterate_lines())  # A first line past the size limit is reported as such.
    layout = choose_layout(sample, state)
    _check_line_spacing(sample, layout, state)
    rows = iterate_rows(stream.iterate_lines(), layout.delimiter, state.source)
    yield from assemble_documents(_group_rows(_skip_header(rows, layout, state), layout, state), state)


def _check_line_spacing(sample: Sample, layout: Layout, state: ReadState) -> None:
    numbers = [number for number, _, _ in sample.rows]
    is_double_spaced = len(numbers) > 2 and set(numbers).isdisjoint(number + 1 for number in numbers)
    has_inner_tags = any(tag.startswith(("I-", "E-", "L-")) for tag in sample.columns[layout.tag_column])
    if is_double_spaced and layout.sentence_column is None and (has_inner_tags or len(numbers) >= 50):
        message = (
            "an empty line follows every word, so each would be a sentence. Keep empty lines only between sentences."
        )
        raise state.build_error(numbers[0] + 1, message)


def _skip_header(rows: Iterator[Row], layout: Layout, state: ReadState) -> Iterator[Row]:
    if layout.header_line:
        for number, line, cells in rows:
            if number == layout.header_line:
                break
            if cells and not line.startswith("#"):
                state.add_finding("skipped rows above the header", number, quote_value(line))
    return rows


def _group_rows(rows: Iterable[Row], layout: Layout, state: ReadState) -> Iterator[RowGroup]:
    group = RowGroup()
    boundaries = _IdColumnTracker(layout)
    for number, line, cells in rows:
        if not cells or line.startswith(_DOCUMENT_MARKERS):
            if group.words and (cells or layout.sentence_column is None):
                yield group
                group = RowGroup()
            group.starts_document |= bool(cells)
        elif line[0] == "#" and _is_comment(line, cells, layout, bool(group.words)):
            if group.words and line.lower().startswith(("# sent_id", "# newdoc")):
                yield group
                group = RowGroup()
            group.apply_comment(line)
            if not line.startswith(("# ", "##")):
                state.add_finding("lines read as comments because they have no tag", number, quote_value(line))
        elif layout.header and [cell.lower() for cell in cells] == layout.header:
            state.add_finding("skipped repeated headers", number)
        elif layout.column_count >= 10 and layout.word_column == 1 and _MULTIWORD_ID.fullmatch(cells[0]):
            state.add_finding("skipped rows of multiword tokens and empty nodes", number)
        else:
            if len(cells) != layout.column_count:
                cells = _repair_cells((number, line, cells), layout, state)
            if boundaries.is_active and (next_group := boundaries.start_group(cells, group)) is not group:
                yield group
                group = next_group
            group.add_word(cells[layout.word_column], cells[layout.tag_column], number, state.source)
    if group.words:
        yield group


class _IdColumnTracker:
    """Finds boundaries in sentence, document and word-number columns. An empty cell repeats the value above."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._last_values: dict[int, str] = {}
        self.is_active = layout.word_column > 0 or (layout.sentence_column, layout.document_column) != (None, None)

    def start_group(self, cells: list[str], group: RowGroup) -> RowGroup:
        """Return the group that the row belongs to: `group`, or a new one."""
        document_id = self._get_changed_value(cells, self._layout.document_column)
        sentence_id = self._get_changed_value(cells, self._layout.sentence_column)
        if group.words and (document_id or sentence_id or self._is_numbering_restarted(cells[0])):
            group = RowGroup()
        self._last_values[-1] = cells[0]
        if document_id:
            group.starts_document, group.document_id = True, document_id
        return group

    def _is_numbering_restarted(self, cell: str) -> bool:
        previous = self._last_values.get(-1, "")
        is_numbered = (
            self._layout.sentence_column is None and min(self._layout.word_column, self._layout.tag_column) > 0
        )
        return is_numbered and cell in ("0", "1") and previous.isdecimal() and previous not in ("0", "1")

    def _get_changed_value(self, cells: list[str], column: int | None) -> str | None:
        if column is None or cells[column] in ("", self._last_values.get(column)):
            return None
        self._last_values[column] = cells[column]
        return cells[column]


def _is_comment(line: str, cells: list[str], layout: Layout, is_inside_sentence: bool) -> bool:
    """Distinguish a comment from a row whose word starts with `#`."""
    if len(cells) == layout.column_count and "=" not in cells[1:-1]:
        is_spaced = line.startswith("# ")
        if is_tag(cells[layout.tag_column]) or (layout.word_column == 0 and (not is_spaced or is_inside_sentence)):
            return False
    return line.startswith("# ") or not is_inside_sentence


def _repair_cells(row: Row, layout: Layout, state: ReadState) -> list[str]:
    """Return `layout.column_count` cells for an irregular row whose word and tag are unambiguous."""
    number, line, cells = row
    surplus = len(cells) - layout.column_count
    is_word_first_tag_last = layout.word_column == 0 and layout.tag_column == layout.column_count - 1
    if layout.delimiter == WHITESPACE and is_word_first_tag_last and is_tag(cells[-1]):
        if surplus == -1 and line[0] == " ":
            return ["", *cells]
        if surplus < 0 and cells[-1] in ("B-X", "S-X") and len(cells) > 1:
            return [cells[0]] * (layout.column_count - 1) + cells[-1:]
        if surplus > 0 and not any(cells[1 : surplus + 1]):
            return [cells[0], *cells[surplus + 1 :]]
        if surplus > 0 and "\t" not in line and not any(map(is_tag, cells[1 : surplus + 1])):
            state.add_finding("words that contain a space in a space-separated file", number, quote_value(line))
            return [" ".join(cells[: surplus + 1]), *cells[surplus + 1 :]]
    has_word_and_tag = max(layout.word_column, layout.tag_column) < len(cells) and (
        is_tag(cells[layout.tag_column]) or (bool(layout.header) and surplus < 0)
    )
    is_word_last = layout.word_column == layout.column_count - 1
    if has_word_and_tag and not is_word_last and not any(map(is_tag, cells[layout.column_count :])):
        return [*cells, *[""] * -surplus]
    raise state.build_error(
        number,
        f"the row {quote_value(line)} has {len(cells)} column(s), but the other rows have {layout.column_count}. "
        f"Give it a word in column {layout.word_column + 1} and a tag in column {layout.tag_column + 1}, "
        "or start the line with '# ' if it is a comment.",
    )
