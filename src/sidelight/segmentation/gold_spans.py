"""Adjust a segmentation for training, so that every gold span is whole words of one sentence."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sidelight.document import Document, Sentence, Span


def align_sentences(document: Document, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Split words at entity boundaries, and merge the sentences that an entity crosses."""
    if not document.entities:
        return list(sentences)
    offsets = sorted({offset for entity in document.entities for offset in (entity.start, entity.end)})
    return [_merge_sentences(document.text, group, offsets) for group in _group_sentences(document, sentences)]


def _group_sentences(document: Document, sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    entity_starts = [entity.start for entity in document.entities]
    groups: list[list[Sentence]] = []
    for sentence in sentences:
        entity_index = bisect_left(entity_starts, groups[-1][-1].end) - 1 if groups else -1
        if entity_index >= 0 and document.entities[entity_index].end > sentence.start:
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
    return groups


def _merge_sentences(text: str, sentences: Sequence[Sentence], offsets: Sequence[int]) -> Sentence:
    word_spans = tuple(
        piece for sentence in sentences for span in sentence.word_spans for piece in _split_word(text, span, offsets)
    )
    contexts = tuple(context for sentence in sentences for context in sentence.contexts)
    return Sentence(text[word_spans[0][0] : word_spans[-1][1]], word_spans, contexts)


def _split_word(text: str, span: Span, offsets: Sequence[int]) -> Iterator[Span]:
    inner_offsets = offsets[bisect_right(offsets, span[0]) : bisect_left(offsets, span[1])]
    if not inner_offsets or text[span[0] : span[1]].isspace():
        yield span
        return
    for start, end in pairwise([span[0], *inner_offsets, span[1]]):
        piece = text[start:end]  # A token of a column file may contain spaces.
        if not piece.isspace():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
