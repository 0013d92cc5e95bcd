"""Entities as ranges of words, for the formats that have no offsets."""

from bisect import bisect_left
from collections.abc import Iterator

from sidelight.document import Document, Sentence
from sidelight.segmentation import Segmenter
from sidelight.tag_schemes import WordRange

_SEGMENTER = Segmenter()


def iterate_tagged_sentences(document: Document) -> Iterator[tuple[Sentence, list[WordRange]]]:
    """Yield each sentence with its entities. Words and sentences are adjusted so that every entity fits."""
    entities = document.entities
    index = 0
    for sentence in _SEGMENTER.split_annotated_sentences(document):
        ranges = []
        while index < len(entities) and (entity := entities[index]).start < sentence.end:
            start, end = (bisect_left(sentence.word_spans, (offset,)) for offset in (entity.start, entity.end))
            ranges.append(WordRange(start, end, entity.label))
            index += 1
        yield sentence, ranges
