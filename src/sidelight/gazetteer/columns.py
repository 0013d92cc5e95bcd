"""The meaning of a gazetteer file's columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_COLUMN_NAMES = {
    "name": "name names entity entityname term text mention phrase pattern surfaceform alias",
    "label": "label entitylabel type entitytype category class tag",
    "identifier": "identifier id kbid entityid conceptid code cui qid",
    "mode": "mode",
}
_ROLE_BY_COLUMN_NAME = {name: role for role, names in _COLUMN_NAMES.items() for name in names.split()}
_RANK_BY_COLUMN_NAME = {name: rank for names in _COLUMN_NAMES.values() for rank, name in enumerate(names.split())}
# Without a second known column name, `ID` or `NAME` after the first cell is more likely a label than a header.
_UNAMBIGUOUS_LABEL_COLUMN_NAMES = frozenset({"label", "type", "category"})


@dataclass(frozen=True)
class Header:
    """A header row: its index among the non-empty rows, its cells, and the column index of each role."""

    row_index: int
    cells: Sequence[str]
    columns: dict[str, int]

    @property
    def unused_cells(self) -> list[str]:
        return [cell for index, cell in enumerate(self.cells) if cell and index not in self.columns.values()]


def _normalise_cell(cell: str) -> str:
    return re.sub(r"[\s_-]", "", cell.casefold())


def _assign_columns(names: Sequence[str], text_column: str | None) -> dict[str, int]:
    """Map roles to column indices. Of two columns for one role, the one listed first in `_COLUMN_NAMES` wins."""
    columns: dict[str, int] = {}
    if text_column and _normalise_cell(text_column) in names:
        columns["name"] = names.index(_normalise_cell(text_column))
    for name in sorted(_ROLE_BY_COLUMN_NAME.keys() & names, key=_RANK_BY_COLUMN_NAME.__getitem__):
        if names.index(name) not in columns.values():
            columns.setdefault(_ROLE_BY_COLUMN_NAME[name], names.index(name))
    return columns


def _is_header(names: Sequence[str], columns: dict[str, int], text_column: str | None, is_top_row: bool) -> bool:
    if len(columns) >= 2:
        return True
    if not is_top_row:
        return False
    if "name" in columns:
        first_name = next(filter(None, names), "")
        return first_name in ("name", "names") or names[columns["name"]] == _normalise_cell(text_column or "")
    return "label" in columns and columns["label"] > 0 and names[columns["label"]] in _UNAMBIGUOUS_LABEL_COLUMN_NAMES


def find_header(rows: Sequence[Sequence[str]], text_column: str | None) -> Header | None:
    """Return the header among a file's first non-empty rows, if it has one.

    Rows above a header must have fewer cells than it, as titles do. If no column is called `name` or `text_column`,
    the first column with an unknown name holds the names.
    """
    widest_count = 0
    for row_index, cells in enumerate(rows):
        names = list(map(_normalise_cell, cells))
        cell_count = sum(map(bool, cells))
        columns = _assign_columns(names, text_column)
        if cell_count > widest_count and _is_header(names, columns, text_column, is_top_row=widest_count <= 1):
            unknown_indices = [index for index, name in enumerate(names) if name and index not in columns.values()]
            if "name" in columns or unknown_indices:
                name_index = columns["name"] if "name" in columns else unknown_indices[0]
                return Header(row_index, cells, columns | {"name": name_index})
        widest_count = max(widest_count, cell_count)
    return None
