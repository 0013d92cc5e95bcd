"""brat standoff: a `.txt` file and an `.ann` file for each document."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sidelight.document import Document
from sidelight.errors import InputError
from sidelight.formats.findings import quote_value
from sidelight.formats.read_state import ReadState
from sidelight.formats.spans import Annotation, convert_utf16_offsets, resolve_annotations
from sidelight.formats.streams import open_text

ENTITY_LINE = re.compile(r"(T\d+)[\t ]+(\S+) (\d{1,12} \d{1,12}(?:; ?\d{1,12} \d{1,12})*)(?:[\t ](.*))?")
_NORMALISATION_LINE = re.compile(r"N\d+\s+\S+ (T\d+) (\S+)")
_OTHER_LINE = re.compile(r"([REAMN]\d+|\*)\s|#")


def is_brat_path(path: Path) -> bool:
    """Return whether `path` is an `.ann` file, a `.txt` file that has one, or a directory that holds any."""
    if path.is_dir():
        return next(path.rglob("*.ann"), None) is not None
    return path.suffix == ".ann" or (path.suffix == ".txt" and path.with_suffix(".ann").is_file())


def list_brat_files(path: Path) -> list[Path]:
    """Return the text and annotation files that `path` stands for, without hidden files."""
    if not path.is_dir():
        return [path.with_suffix(".ann"), path.with_suffix(".txt")]
    files = (file for file in path.rglob("*") if file.suffix in (".ann", ".txt") and file.is_file())
    return sorted(file for file in files if not any(part.startswith(".") for part in file.relative_to(path).parts))


def read_brat(path: Path, state: ReadState) -> Iterator[Document]:
    """Yield documents in path order. The id is the relative path without its suffix."""
    root = path if path.is_dir() else path.parent
    for file in list_brat_files(path):
        if file.suffix == ".ann":
            document_id = file.relative_to(root).with_suffix("").as_posix()
            yield _read_pair(file, document_id, replace(state, source=str(file)))
        elif not file.with_suffix(".ann").exists():
            state.finding_log.add_finding("skipped text files without an .ann file", str(file), None)


def _read_pair(annotation_path: Path, document_id: str, state: ReadState) -> Document:
    text_path = annotation_path.with_suffix(".txt")
    with open_text(annotation_path, state.options) as stream:
        if not text_path.is_file():
            raise InputError(state.source, None, f"its text {text_path.name} is missing. Put both in one directory.")
        annotations = _parse_annotations(stream.iterate_lines(), state)
    with open_text(text_path, state.options) as stream:
        text = stream.read_document()
        has_bom = stream.first_bytes.startswith(b"\xef\xbb\xbf")
    # Offsets may count a BOM, and may count CRLF as one character; the annotated texts show which.
    variants = [text, text.replace("\r\n", "\n"), *(["\ufeff" + text] if has_bom else [])]
    text = max(variants, key=lambda item: sum(item[span.start : span.end] == span.text for span in annotations))
    entities = resolve_annotations(text, convert_utf16_offsets(text, annotations, state), state)
    return Document(text, entities, document_id, source=str(text_path), line=1)


def _parse_annotations(lines: Iterator[str], state: ReadState) -> list[Annotation]:
    annotations: list[tuple[str, Annotation]] = []
    kb_ids: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if match := ENTITY_LINE.fullmatch(line):
            annotations.append((match[1], _build_annotation(match, number, state)))
        elif (match := _NORMALISATION_LINE.match(line)) and match[1] not in kb_ids:
            kb_ids[match[1]] = match[2]
        elif _OTHER_LINE.match(line):
            state.add_finding("ignored relations, events, attributes and notes", number)
        elif line:
            message = f"{quote_value(line)} is not a brat annotation. Write a line such as 'T1<tab>PER 0 4<tab>Ines'."
            raise state.build_error(number, message)
    return [replace(annotation, kb_id=kb_ids.get(name)) for name, annotation in annotations]


def _build_annotation(match: re.Match[str], line: int, state: ReadState) -> Annotation:
    offsets = [int(offset) for offset in re.findall(r"\d+", match[3])]
    if len(offsets) == 2:
        return Annotation(offsets[0], offsets[1], match[2], line, match[4])
    state.add_finding("discontinuous spans, read from the first fragment to the last", line, quote_value(match[4]))
    return Annotation(min(offsets), max(offsets), match[2], line)
