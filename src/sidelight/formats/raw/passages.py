"""Passages of a corpus, and search queries."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from sidelight.document import Document, Passage
from sidelight.formats.json_records.span_records import find_span_field
from sidelight.formats.options import ReadOptions
from sidelight.formats.raw.detection import JSON, TABLE, TEXT, choose_format
from sidelight.formats.raw.documents import DEFAULT_OPTIONS, read_records
from sidelight.formats.raw.input_files import InputFile, list_input_files
from sidelight.formats.streams import count_bytes, open_text
from sidelight.segmentation import Segmenter

# UTF-8 bytes track the number of subwords across scripts better than characters do.
MAX_PASSAGE_BYTES = 1000

_SEGMENTER = Segmenter()


def read_passages(
    paths: Iterable[str | Path], options: ReadOptions = DEFAULT_OPTIONS, split_long: bool = True
) -> Iterator[Passage]:
    """Yield each non-blank line or record, stripped, and each sentence of a labelled dataset or of PubMed XML.

    With `split_long`, untokenised text of more than MAX_PASSAGE_BYTES is split into sentences, and then between
    words. Only whitespace is lost.
    """
    for file in list_input_files(paths):
        yield from _read_file_passages(file, options, split_long)


def _read_file_passages(file: InputFile, options: ReadOptions, split_long: bool) -> Iterator[Passage]:
    with open_text(file.path, options) as stream:
        format_name = TEXT if file.is_brat_text else choose_format(stream, options)
        if format_name == TEXT and not file.is_brat_text:
            for number, line in enumerate(stream.iterate_lines(), 1):
                for text in _split_text(line, split_long):
                    yield Passage(text, stream.source, number)
            return
        for document in read_records(stream, format_name, options):
            for text in split_document(document, format_name, split_long):
                yield Passage(text, stream.source, document.line or 1)


def split_document(document: Document, format_name: str, split_long: bool) -> list[str]:
    if document.sentences:
        return [sentence.text for sentence in document.sentences if sentence.text.strip()]
    if format_name == TABLE or (format_name == JSON and find_span_field(dict(document.fields)) is None):
        return _split_text(document.text, split_long)
    return [text for item in _SEGMENTER.split_sentences(document) for text in _split_text(item.text, split_long)]


def _split_text(text: str, split_long: bool) -> list[str]:
    text = text.strip()
    if not split_long or count_bytes(text) <= MAX_PASSAGE_BYTES:
        return [text] if text else []
    offsets = sorted({0, *_SEGMENTER.find_sentence_boundaries(Document(text)), len(text)})
    pieces = (piece.strip() for start, end in pairwise(offsets) for piece in _split_sentence(text[start:end]))
    return list(filter(None, pieces))


def _split_sentence(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        piece = text[start : start + MAX_PASSAGE_BYTES]
        while (byte_count := count_bytes(piece)) > MAX_PASSAGE_BYTES:
            piece = piece[: len(piece) * MAX_PASSAGE_BYTES // byte_count]
        if start + len(piece) < len(text):
            piece = piece[: _find_last_word_start(piece) or None]
        yield piece
        start += len(piece)


def _find_last_word_start(piece: str) -> int:
    """Return the offset of the last word, which may continue after `piece`, or 0 if there is only one."""
    if (space_offset := piece.rfind(" ")) > len(piece) // 2:
        return space_offset + 1
    return max((start for start, _ in _SEGMENTER.split_words(piece)), default=0)
