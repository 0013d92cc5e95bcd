"""spaCy DocBin output."""

from collections.abc import Iterable, Iterator
from typing import Any

from sidelight.document import Document
from sidelight.errors import InputError
from sidelight.formats.docbin import ID_KEY, import_spacy
from sidelight.formats.writers.word_ranges import iterate_tagged_sentences

_ATTRIBUTES = ("ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "SENT_START")


def encode_docbin(documents: Iterable[Document]) -> bytes:
    """Return a DocBin with each document's exact text, sentence starts, entities and, in `user_data`, id."""
    spacy = import_spacy()
    vocabulary = spacy.vocab.Vocab()
    doc_bin = spacy.tokens.DocBin(attrs=_ATTRIBUTES, store_user_data=True)
    for document in documents:
        try:
            doc_bin.add(_build_doc(document, vocabulary, spacy))
        except UnicodeEncodeError as error:
            message = "the text has a lone surrogate, which DocBin cannot hold. Remove it, or use --to jsonl."
            raise InputError(document.source, document.line, message) from error
    return doc_bin.to_bytes()


def _build_doc(document: Document, vocabulary: Any, spacy: Any) -> Any:
    tokens = list(_iterate_tokens(document))
    words, spaces, sentence_starts = ([token[index] for token in tokens] for index in range(3))
    doc = spacy.tokens.Doc(vocabulary, words=words, spaces=spaces, sent_starts=sentence_starts)
    doc.ents = [
        doc.char_span(entity.start, entity.end, entity.label, kb_id=entity.kb_id or 0) for entity in document.entities
    ]
    if document.id is not None:
        doc.user_data[ID_KEY] = document.id
    return doc


def _iterate_tokens(document: Document) -> Iterator[tuple[str, bool, bool]]:
    """Yield each token, whether one space follows it, and whether it starts a sentence. Other gaps are tokens."""
    text, offset = document.text, 0
    for sentence, _ in iterate_tagged_sentences(document):
        is_start = True
        for start, end in sentence.word_spans:
            if offset < start:
                yield text[offset:start], False, offset == 0
                is_start &= offset > 0
            is_spaced = text[end : end + 1] == " "
            yield text[start:end], is_spaced, is_start
            offset, is_start = end + is_spaced, False
    if offset < len(text):
        yield text[offset:], False, offset == 0
