"""Documents to tag."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from sidelight.document import Document
from sidelight.formats.options import ReadOptions
from sidelight.formats.raw.detection import JSON, PUBMED, TABLE, TEXT, choose_format, is_blank
from sidelight.formats.raw.input_files import InputFile, list_input_files
from sidelight.formats.raw.json_texts import read_json_texts
from sidelight.formats.raw.pubmed import read_pubmed
from sidelight.formats.raw.tables import read_table
from sidelight.formats.reading import read_stream_documents
from sidelight.formats.streams import TextStream, open_text

DEFAULT_OPTIONS = ReadOptions()


def read_text_documents(paths: Iterable[str | Path], options: ReadOptions = DEFAULT_OPTIONS) -> Iterator[Document]:
    """Yield the documents of files, directories and `-`, in order, without gold entities.

    A text file is one document, whose id is its path, or one per line with `options.lines`. A line or a record
    without an id gets `PATH:NUMBER`, counted from 1.

    Raises:
        InputError: A path does not exist, or an input is malformed or exceeds a limit.
    """
    for file in list_input_files(paths):
        yield from read_file_documents(file, options)


def read_given_texts(texts: Iterable[str], lines: bool = False) -> Iterator[Document]:
    """Yield a document for each string or, with `lines`, for each of its lines."""
    if lines:
        texts = (line.rstrip("\r\n") for text in texts for line in io.StringIO(text, newline=""))
    return (Document(text, id=f"<text>:{number}") for number, text in enumerate(texts, 1))


def read_file_documents(file: InputFile, options: ReadOptions) -> Iterator[Document]:
    """Yield the documents of one item of `list_input_files`."""
    with open_text(file.path, options) as stream:
        format_name = TEXT if file.is_brat_text else choose_format(stream, options)
        if format_name == TEXT and not options.lines:
            yield Document(stream.read_document(), id=file.name, source=stream.source, line=1)
            return
        for number, document in enumerate(read_records(stream, format_name, options), 1):
            yield replace(document, entities=(), id=f"{file.name}:{number}" if document.id is None else document.id)


def read_records(stream: TextStream, format_name: str, options: ReadOptions) -> Iterator[Document]:
    """Return the records of a stream in the format that `choose_format` gave. Those of plain text are its lines."""
    if format_name == TEXT:
        lines = enumerate(stream.iterate_lines(), 1)
        return (Document(line.rstrip("\r\n"), source=stream.source, line=number) for number, line in lines)
    if format_name != "docbin" and is_blank(stream):
        return iter(())
    if format_name == TABLE:
        return read_table(stream, options)
    if format_name == JSON:
        return read_json_texts(stream, options)
    if format_name == PUBMED:
        return read_pubmed(stream)
    return read_stream_documents(stream, options, format_name, require_annotations=False)
