"""Reading of annotated files in any format."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from sidelight.datasets import parse_dataset_name, resolve_dataset_path
from sidelight.document import Document
from sidelight.errors import InputError
from sidelight.formats.brat import ENTITY_LINE, is_brat_path, read_brat
from sidelight.formats.columns.conll import read_conll
from sidelight.formats.columns.conllu import read_conllu
from sidelight.formats.detection import detect_format, resolve_format_name
from sidelight.formats.docbin import read_docbin
from sidelight.formats.findings import FindingLog
from sidelight.formats.json_records.reader import read_json
from sidelight.formats.options import ReadOptions
from sidelight.formats.pubtator import read_pubtator
from sidelight.formats.read_state import ReadState
from sidelight.formats.streams import PEEK_CHARACTERS, TextStream, open_text

_DEFAULT_OPTIONS = ReadOptions()
_JSON_LINE_START = re.compile(r"""^\s*\[?\s*\{\s*["']\w""", re.MULTILINE)
_STREAM_READERS: dict[str, Callable[[TextStream, ReadState], Iterator[Document]]] = {
    "conll": read_conll,
    "conllu": read_conllu,
    "json": read_json,
    "pubtator": read_pubtator,
    "docbin": read_docbin,
}


def read_documents(
    path: str | Path, options: ReadOptions = _DEFAULT_OPTIONS, finding_log: FindingLog | None = None
) -> Iterator[Document]:
    """Yield the annotated documents of a file, a brat directory, or standard input for `-`.

    `path` may be a dataset's name, such as `ncbi:dev`. Without a split, it is the training split.
    What was skipped or resolved is added to `finding_log` or, without one, logged when the input ends.

    Raises:
        InputError: The input is malformed, exceeds a limit, or has no annotated document.
    """
    if parse_dataset_name(path):
        path = resolve_dataset_path(path, "test" if options.is_prediction else "train")
    format_name = resolve_format_name(options.format) if options.format else None
    if str(path) != "-" and (format_name == "brat" or (format_name is None and is_brat_path(Path(path)))):
        state = ReadState(str(path), options, finding_log or FindingLog())
        yield from _check_documents(read_brat(Path(path), state), state, should_log=finding_log is None)
    elif Path(path).is_dir():
        raise InputError(str(path), None, "the directory has no brat .ann files. Give the path of an annotated file.")
    else:
        with open_text(path, options) as stream:
            yield from read_stream_documents(stream, options, format_name, finding_log=finding_log)


def read_stream_documents(
    stream: TextStream,
    options: ReadOptions = _DEFAULT_OPTIONS,
    format_name: str | None = None,
    require_annotations: bool = True,
    finding_log: FindingLog | None = None,
) -> Iterator[Document]:
    """Yield the documents of an open stream, as `format_name` or else as the detected format.

    With `require_annotations=False` the input is text to tag: JSON, CoNLL-U and DocBin need no annotations, and
    no task is skipped.
    """
    reader_name = resolve_format_name(format_name) if format_name else _choose_reader(stream, options)
    if reader_name == "brat":
        raise InputError(stream.source, None, "brat annotations need their text. Give the directory that has both.")
    state = ReadState(stream.source, options, finding_log or FindingLog(), require_annotations)
    yield from _check_documents(_STREAM_READERS[reader_name](stream, state), state, should_log=finding_log is None)


def _choose_reader(stream: TextStream, options: ReadOptions) -> str:
    """Return the detected format or, failing that, the one whose reader gives the most relevant error."""
    if reader_name := detect_format(stream, options):
        return reader_name
    head = stream.peek_text()
    if not head.strip() and len(head) < PEEK_CHARACTERS:
        raise InputError(stream.source, None, "the file is empty. Give a file with annotated text.")
    if "\x00" in head:
        message = "the file has NUL bytes, so it is binary or UTF-16. Export it as text, or give --encoding utf-16-le."
        raise InputError(stream.source, None, message)
    if ENTITY_LINE.match(head):
        return "brat"
    return "json" if _JSON_LINE_START.search(head, 0, 500) else "conll"


def _check_documents(documents: Iterator[Document], state: ReadState, should_log: bool) -> Iterator[Document]:
    is_empty = True
    for document in documents:
        is_empty = False
        yield document
    if is_empty:
        counts = "".join(f"; {kind}: {count}" for kind, count in state.finding_log.counts.items())
        raise state.build_error(
            None, f"the input has no annotated documents{counts}. Give a file with gold annotations."
        )
    if should_log:
        state.finding_log.log_summary()
