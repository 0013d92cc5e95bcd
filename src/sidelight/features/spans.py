"""Mapping of character offsets to sentences and words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from sidelight.document import Document, Entity, Sentence, Span


def find_word_range(word_spans: Sequence[Span], start: int, end: int) -> Span:
    """Return the first and the end index of the words that overlap the offsets from `start` to `end`."""
    return bisect_right(word_spans, start, key=lambda span: span[1]), bisect_left(word_spans, (end,))


def iterate_labelled_sentences(document: Document) -> Iterator[tuple[Sentence, Sequence[Entity]]]:
    """Yield each sentence with the entities that start before its end and after the previous sentence."""
    end_index = 0
    for sentence in document.sentences:
        first_index = end_index
        while end_index < len(document.entities) and document.entities[end_index].start < sentence.end:
            end_index += 1
        yield sentence, document.entities[first_index:end_index]
