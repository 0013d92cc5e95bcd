"""Grouping of a column file's rows into sentences and documents."""

import re
import sys
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sidelight.document import Context, Document
from sidelight.formats.read_state import ReadState
from sidelight.formats.streams import check_document_size
from sidelight.formats.tag_decoding import TagDecoder
from sidelight.formats.tokenised import DocumentBuilder, TaggedSentence

CONTEXT_MARKER = "<EOS>"
CONTEXT_TAGS = ("B-X", "S-X")
_LONG_SENTENCE_CHARACTERS = 10_000
_DOCUMENT_COMMENT = re.compile(r"#\s*newdoc(?:[ _]id\s*=\s*(.*\S))?\s*", re.IGNORECASE)
_SENTENCE_COMMENT = re.compile(r"#\s*(?:sent_id\s*=|id\s*=|id )\s*(\S+)", re.IGNORECASE)


@dataclass(slots=True)
class RowGroup:
    """The rows of one sentence, with the markers and comments that precede them."""

    words: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    lines: array[int] = field(default_factory=lambda: array("q"))
    separators: list[str] | None = None
    starts_document: bool = False
    document_id: str | None = None
    sentence_id: str | None = None
    character_count: int = 0

    def add_word(self, word: str, tag: str, line: int, source: str) -> None:
        # Interning keeps memory small when a document runs into the size limit.
        self.words.append(sys.intern(word))
        self.tags.append(sys.intern(tag))
        self.lines.append(line)
        self.character_count += len(word) + len(tag) + 2
        if self.character_count > _LONG_SENTENCE_CHARACTERS:  # Saves a call for each word of ordinary sentences.
            check_document_size(self.character_count, source, self.lines[0])

    def apply_comment(self, line: str) -> None:
        if match := _DOCUMENT_COMMENT.fullmatch(line):
            self.starts_document, self.document_id = True, match[1]
        elif match := _SENTENCE_COMMENT.match(line):
            self.sentence_id = match[1]


def assemble_documents(groups: Iterable[RowGroup], state: ReadState) -> Iterator[Document]:
    decoder = TagDecoder(state)
    for document_groups in _split_documents(groups, state.source):
        first = document_groups[0]
        builder = DocumentBuilder(state, first.document_id if first.starts_document else first.sentence_id)
        for group in document_groups:
            builder.add_sentence(_decode_group(group, decoder, state))
        if not builder.is_empty:
            yield builder.build_document()


def _split_documents(groups: Iterable[RowGroup], source: str) -> Iterator[list[RowGroup]]:
    """Yield each document's sentences, under the size limit. Until the first marker, a sentence is a document."""
    document_groups: list[RowGroup] = []
    character_count = 0
    for group in groups:
        if group.starts_document and document_groups:
            yield document_groups
            document_groups, character_count = [], 0
        if group.starts_document or document_groups:
            document_groups.append(group)
            character_count += group.character_count
            check_document_size(character_count, source, document_groups[0].lines[0])
        else:
            yield [group]
    if document_groups:
        yield document_groups


def _decode_group(group: RowGroup, decoder: TagDecoder, state: ReadState) -> TaggedSentence:
    end = len(group.words)
    contexts: tuple[Context, ...] = ()
    if CONTEXT_MARKER in group.words and group.tags[index := group.words.index(CONTEXT_MARKER)] in CONTEXT_TAGS:
        end, contexts = index, tuple(_split_contexts(group, index, state))
    ranges = decoder.decode_sentence(group.tags[:end], group.lines[:end])
    return TaggedSentence(group.words[:end], ranges, group.lines[0], group.separators, contexts)


def _split_contexts(group: RowGroup, first_index: int, state: ReadState) -> Iterator[Context]:
    """Yield CLNER's contexts: the words after each `<EOS>`."""
    if first_index == 0:
        raise state.build_error(group.lines[0], f"{CONTEXT_MARKER} has no sentence before it. Remove the empty line.")
    start = first_index + 1
    for index in range(start, len(group.words) + 1):
        if index == len(group.words) or group.words[index] == CONTEXT_MARKER:
            if text := " ".join(group.words[start:index]).strip():
                yield Context(text, state.source, group.lines[start])
            start = index + 1
        elif group.tags[index] not in (*CONTEXT_TAGS, "I-X", "E-X"):
            message = f"a context word after {CONTEXT_MARKER} is not tagged B-X. End the context with an empty line."
            raise state.build_error(group.lines[index], message)
