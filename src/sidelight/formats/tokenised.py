"""Assembly of Documents from tagged words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, compress, pairwise

from sidelight.document import Context, Document, Entity, Sentence, Span
from sidelight.formats.read_state import ReadState
from sidelight.formats.streams import check_document_size, count_bytes
from sidelight.tag_schemes import WordRange

_CJK_CHARACTER = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")


@dataclass(slots=True)
class TaggedSentence:
    """`separators` has the text after each word. If it is None, it is inferred from the script."""

    words: Sequence[str]
    ranges: Sequence[WordRange]
    line: int
    separators: Sequence[str] | None = None
    contexts: tuple[Context, ...] = ()


class DocumentBuilder:
    """Joins sentences with line feeds. Tokens that are only whitespace stay in the text but are not words."""

    def __init__(self, state: ReadState, document_id: str | None = None) -> None:
        self._state = state
        self._document_id = document_id
        self._texts: list[str] = []
        self._sentences: list[Sentence] = []
        self._entities: list[Entity] = []
        self._offset = self._byte_count = 0
        self._line: int | None = None

    @property
    def is_empty(self) -> bool:
        return not self._sentences

    def add_sentence(self, sentence: TaggedSentence) -> None:
        offset = self._offset
        text, token_spans = _join_words(sentence.words, sentence.separators, offset)
        word_spans = tuple(compress(token_spans, map(str.strip, sentence.words)))
        for _ in range(len(token_spans) - len(word_spans)):
            self._state.add_finding("blank tokens, read as whitespace", sentence.line)
        for first, last, label in sentence.ranges:
            start = token_spans[first][0]
            self._add_entity(start, text[start - offset : token_spans[last - 1][1] - offset], label, sentence.line)
        if word_spans:
            sentence_text = text[word_spans[0][0] - offset : word_spans[-1][1] - offset]
            self._sentences.append(Sentence(sentence_text, word_spans, sentence.contexts))
        self._texts.append(text)
        self._line = self._line or sentence.line
        self._offset += len(text) + 1
        self._byte_count += count_bytes(text) + 1
        check_document_size(self._byte_count, self._state.source, self._line)

    def build_document(self) -> Document:
        return Document(
            text="\n".join(self._texts),
            entities=tuple(self._entities),
            id=self._document_id,
            sentences=tuple(self._sentences),
            is_tokenised=True,
            source=self._state.source,
            line=self._line,
        )

    def _add_entity(self, start: int, text: str, label: str, line: int) -> None:
        if stripped := text.strip():
            start += len(text) - len(text.lstrip())
            self._entities.append(Entity(start, start + len(stripped), stripped, label))
        else:
            self._state.add_finding("dropped entities without text", line, label)


def _join_words(words: Sequence[str], separators: Sequence[str] | None, offset: int) -> tuple[str, list[Span]]:
    """Return the sentence's text and each word's span, counted from `offset`."""
    if separators is None:
        separators = _infer_separators(words)
    parts = list(chain.from_iterable(zip(words, separators, strict=False)))[:-1]
    offsets = list(accumulate(map(len, parts), initial=offset))
    return "".join(parts), list(zip(offsets[::2], offsets[1::2], strict=False))


def _infer_separators(words: Sequence[str]) -> list[str]:
    """Return spaces, except next to Chinese or Japanese words in a sentence that has many of them."""
    if not "".join(words).isascii():
        is_cjk = [bool(_CJK_CHARACTER.search(word)) for word in words]
        if 3 * sum(is_cjk) > len(words):
            is_by_character = all(len(word) <= 1 for word in words)
            return ["" if is_by_character or left or right else " " for left, right in pairwise([*is_cjk, True])]
    return [" "] * len(words)
