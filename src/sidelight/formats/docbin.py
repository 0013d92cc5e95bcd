"""spaCy's DocBin, which needs the spaCy extra."""

import sys
import zlib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from sidelight.document import Document, Sentence
from sidelight.extras import require_extra
from sidelight.formats.read_state import ReadState
from sidelight.formats.spans import Annotation, resolve_annotations
from sidelight.formats.streams import CHUNK_BYTES, TextStream, check_document_size, check_unstreamed_size, count_bytes

ID_KEY = "sidelight_id"


def import_spacy() -> Any:
    require_extra("spacy", "A DocBin file", "spacy")
    import spacy

    return spacy


@contextmanager
def block_torch_import() -> Iterator[None]:
    """Make `import torch` fail inside the block, unless torch is loaded already.

    spaCy imports torch if it can, which takes seconds. It then runs without torch for the rest of the process,
    so this is only for commands that run no model.
    """
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules["torch"] is None:
            del sys.modules["torch"]


def is_docbin(first_bytes: bytes) -> bool:
    """Return whether the bytes start a zlib stream that holds a MessagePack map."""
    try:
        content = zlib.decompressobj().decompress(first_bytes, 16)
    except zlib.error:
        return False
    return bool(content) and (first_bytes[1] in b"\x01\x9c\xda" or 0x80 <= content[0] <= 0x8F)


def read_docbin(stream: TextStream, state: ReadState) -> Iterator[Document]:
    """Yield `doc.ents`, or the span group that `--tag-column` names. A document's number serves as its line."""
    for number, doc in enumerate(_load_docs(stream, state), 1):
        text = doc.text
        check_document_size(count_bytes(text), state.source, number)
        spans = _select_spans(doc, number, state) if state.require_annotations else []
        annotations = [Annotation(s.start_char, s.end_char, s.label_, number, kb_id=s.kb_id_ or None) for s in spans]
        entities = resolve_annotations(text, annotations, state)
        document_id = doc.user_data.get(ID_KEY)
        sentences = tuple(_build_sentences(doc, text))
        yield Document(text, entities, document_id, sentences, True, source=state.source, line=number)


def _load_docs(stream: TextStream, state: ReadState) -> Iterator[Any]:
    try:
        data = _read_compressed_bytes(stream)
        spacy = import_spacy()
        yield from spacy.tokens.DocBin(store_user_data=True).from_bytes(data).get_docs(spacy.vocab.Vocab())
    except (zlib.error, ValueError, KeyError, TypeError, IndexError, AssertionError) as error:
        raise state.build_error(None, "the file is not a valid DocBin. Write it again with DocBin.to_disk.") from error


def _read_compressed_bytes(stream: TextStream) -> bytes:
    """Return the input, after counting its decompressed size without storing the decompressed data."""
    decompressor = zlib.decompressobj()
    chunks, byte_count = [], 0
    while not decompressor.eof and (chunk := stream.read_bytes()):
        chunks.append(chunk)
        while chunk and not decompressor.eof:
            byte_count += len(decompressor.decompress(chunk, 16 * CHUNK_BYTES))
            check_unstreamed_size(byte_count, stream.source)
            chunk = decompressor.unconsumed_tail
    return b"".join(chunks)


def _select_spans(doc: Any, number: int, state: ReadState) -> list[Any]:
    if name := state.options.tag_column:
        if name not in doc.spans:
            raise state.build_error(number, f"--tag-column {name} is not a span group. Use one of {list(doc.spans)}.")
        return list(doc.spans[name])
    if not doc.ents and any(doc.spans.values()):
        state.add_finding("documents whose span groups were not read (see --tag-column)", number, str(list(doc.spans)))
    if len(doc) and not doc.has_annotation("ENT_IOB", require_complete=True):
        state.add_finding("documents with unlabelled tokens, read as outside any entity", number)
    return list(doc.ents)


def _build_sentences(doc: Any, text: str) -> Iterator[Sentence]:
    """Group spaCy's tokens by its sentence boundaries or, if it has none, by the segmenter's."""
    from sidelight.segmentation import Segmenter

    spans = tuple((token.idx, token.idx + len(token)) for token in doc if not token.text.isspace())
    if doc.has_annotation("SENT_START"):
        starts = [sentence.start_char for sentence in doc.sents]
    else:
        starts = [sentence.start for sentence in Segmenter().split_sentences(Document(text))]
    for first, end in pairwise(sorted({0, *(bisect_left(spans, (start,)) for start in starts), len(spans)})):
        yield Sentence(text[spans[first][0] : spans[end - 1][1]], spans[first:end])
