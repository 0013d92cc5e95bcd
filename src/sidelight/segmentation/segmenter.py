"""Split a document into sentences and words."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from sidelight.document import Document, Sentence, Span
from sidelight.segmentation.gold_spans import align_sentences
from sidelight.segmentation.line_breaks import find_line_boundaries, find_paragraph_spans
from sidelight.segmentation.terminators import find_terminator_boundaries
from sidelight.segmentation.words import WordRules, find_word_spans


@dataclass(frozen=True)
class Segmenter(WordRules):
    """JSON-serialisable segmentation settings: those of `WordRules`, and one for sentences.

    Attributes:
        max_unsplit_length: A paragraph of at most this many characters is not split at punctuation. It is positive
            when the training data's unit was a whole post and not a sentence.
    """

    max_unsplit_length: int = 0

    def split_words(self, text: str) -> list[Span]:
        """Return spans that cover each non-whitespace character once and split no grapheme cluster."""
        return find_word_spans(text, self)

    def split_sentences(self, document: Document) -> list[Sentence]:
        """Return `document.sentences` if they are set, and otherwise segment the text. Entities are not read."""
        if document.sentences:
            return list(document.sentences)
        text = document.text
        word_spans = tuple(self.split_words(text))
        word_indices = {bisect_left(word_spans, (offset,)) for offset in self.find_sentence_boundaries(document)}
        return [
            Sentence(text[word_spans[first][0] : word_spans[last - 1][1]], word_spans[first:last])
            for first, last in pairwise(sorted({0, *word_indices, len(word_spans)}))
        ]

    def split_annotated_sentences(self, document: Document) -> list[Sentence]:
        """Segment for training: each entity lies in one sentence, and starts and ends on word boundaries."""
        return align_sentences(document, self.split_sentences(document))

    def find_sentence_boundaries(self, document: Document) -> Iterator[int]:
        """Yield the offsets at which the raw text is split into sentences, unordered and possibly repeated."""
        title = document.fields.get("title")
        if isinstance(title, str) and document.text.startswith(title):
            yield len(title)
        for start, end in find_paragraph_spans(document.text):
            paragraph = document.text[start:end]
            yield start
            yield from (start + offset for offset in find_line_boundaries(paragraph))
            if len(paragraph) > self.max_unsplit_length:
                yield from (start + offset for offset in find_terminator_boundaries(paragraph))
