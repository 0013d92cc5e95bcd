"""Gazetteer files: tab-separated text, CSV, and `ids||name|synonym` lines."""

import html
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sidelight.document import MAX_LABEL_COUNT
from sidelight.errors import InputError
from sidelight.formats.label_map import map_label
from sidelight.formats.options import ReadOptions
from sidelight.formats.streams import open_text
from sidelight.gazetteer.columns import Header
from sidelight.gazetteer.entries import (
    MAX_ENTRY_COUNT,
    MAX_NAME_LENGTH,
    MODES_BY_PRIORITY,
    GazetteerEntry,
    GazetteerMode,
)
from sidelight.gazetteer.gazetteer import Gazetteer
from sidelight.gazetteer.rows import split_rows

logger = logging.getLogger(__name__)

_ROLES = ("name", "label", "identifier", "mode")
_MODE_BY_CELL: dict[str, GazetteerMode] = {"": "evidence", **{mode: mode for mode in MODES_BY_PRIORITY}}
_XML_ESCAPE = re.compile(r"&(?:amp|apos|quot|lt|gt|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
_SYNONYM_LINE = re.compile(r"((?:[^\s|]++\s*+\|(?!\|)\s*+)*+[^\s|]*+)\s*+\|\|(.*)")


def _select_cells(cells: list[str], header: Header | None) -> list[str]:
    """Return a row's name, label, identifier and mode cells. Raise ValueError if it has cells beyond them."""
    while not cells[-1]:
        cells.pop()
    column_count = len(header.cells) if header else len(_ROLES)
    if len(cells) > column_count:
        raise ValueError(
            f"the row has {len(cells)} cells but the file has {column_count} column(s). Quote a name that contains "
            "the separator, or name the columns in a header row (name, label, id, mode)."
        )
    if header:
        indices = [header.columns.get(role, len(cells)) for role in _ROLES]
        return [cells[index] if index < len(cells) else "" for index in indices]
    if 1 < len(cells) < len(_ROLES) and cells[-1].lower() in ("forced", "blocked"):
        return [*cells[:-1], *[""] * (len(_ROLES) - len(cells)), cells[-1]]
    return cells + [""] * (len(_ROLES) - len(cells))


def _parse_row(cells: list[str], header: Header | None) -> list[GazetteerEntry]:
    """Return a row's entries. Raise ValueError, with the cause and the remedy, if the row is invalid."""
    name, label, identifier, mode_cell = _select_cells(cells, header)
    mode = _MODE_BY_CELL.get(mode_cell.lower())
    if mode is None:
        raise ValueError(f"the mode {mode_cell[:80]!r} is unknown. Use forced, blocked, evidence or an empty cell.")
    if "&" in name:  # Vocabularies that were exported from XML, MEDIC among them, write "Wilson&apos;s Disease".
        name = _XML_ESCAPE.sub(lambda escape: html.unescape(escape[0]), name)
    names: Sequence[str] = [name] if name else []
    if header is None and "||" in name and (match := _SYNONYM_LINE.fullmatch(name)):
        identifier = "|".join(filter(None, map(str.strip, [*match[1].split("|"), identifier])))
        names = list(filter(None, map(str.strip, match[2].split("|"))))
    if not names:
        raise ValueError("the row has no name. Add the name or delete the row.")
    if (length := max(map(len, names))) > MAX_NAME_LENGTH:
        raise ValueError(f"a name has {length:,} characters; the limit is {MAX_NAME_LENGTH:,}. Give one name per line.")
    return [GazetteerEntry(name, label or None, identifier or None, mode) for name in names]


def _read_entries(path: Path, options: ReadOptions) -> Iterator[tuple[int, GazetteerEntry]]:
    """Yield each entry of one file with its line number."""
    source = str(path)
    is_csv = path.name.lower().removesuffix(".gz").endswith(".csv")
    is_empty = True
    with open_text(path, options) as stream:
        header, rows = split_rows(stream.iterate_lines(), source, is_csv, options.text_column)
        for line_number, cells in rows:
            try:
                entries = _parse_row(cells, header)
            except ValueError as error:
                raise InputError(source, line_number, str(error)) from None
            is_empty = False
            yield from ((line_number, entry) for entry in entries)
    if is_empty:
        raise InputError(source, None, "the gazetteer has no names. Give a file with one name per line.")


def _check_limits(entry_count: int, label_count: int, path: Path, line_number: int) -> None:
    if entry_count > MAX_ENTRY_COUNT:
        raise InputError(str(path), line_number, f"more than {MAX_ENTRY_COUNT:,} names. Use fewer or shorter lists.")
    if label_count > MAX_LABEL_COUNT:
        raise InputError(
            str(path),
            line_number,
            f"more than {MAX_LABEL_COUNT:,} labels. If the second column holds identifiers, put an empty label "
            "column before it, or name the columns in a header row (name, label, id, mode).",
        )


def read_gazetteer(paths: str | Path | Iterable[str | Path], options: ReadOptions = ReadOptions()) -> Gazetteer:  # noqa: B008
    """Read and merge gazetteer files. Of `options`, `encoding`, `text_column` and `label_map` apply."""
    entries: list[GazetteerEntry] = []
    labels: set[str] = set()
    dropped_counts: Counter[Path] = Counter()
    for path in map(Path, [paths] if isinstance(paths, str | Path) else paths):
        for line_number, entry in _read_entries(path, options):
            if entry.label:
                label = map_label(entry.label, options.label_map)
                if label == "O":
                    dropped_counts[path] += 1
                    continue
                labels.add(label)
                entry = entry if label == entry.label else entry._replace(label=label)
            entries.append(entry)
            _check_limits(len(entries), len(labels), path, line_number)
    for path, count in dropped_counts.items():
        logger.info("%s: --label-map dropped %d names.", path, count)
    return Gazetteer(entries)
