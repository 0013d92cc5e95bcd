"""A bounded, uniform sample of the distinct, unlabelled sentences or documents of a stream."""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import xxhash

from sidelight.document import Document, Sentence
from sidelight.progress import track_progress
from sidelight.retrieval.hashing import encode_text
from sidelight.segmentation import Segmenter, compute_duplicate_key
from sidelight.training.sampling.labelled_text import LabelledText

MAX_POOL_CHARACTERS = 10_000_000


@dataclass(frozen=True)
class PoolBuilder:
    """`unit` is "sentence" or "document"."""

    unit: str
    segmenter: Segmenter
    labelled_text: LabelledText

    def build_pool(self, documents: Iterable[Document], min_size: int, max_size: int, seed: int) -> list[Document]:
        """Return the segmented candidates with the highest seeded hashes, whatever their order in `documents`.

        The pool holds at most `max_size` candidates, and exceeds MAX_POOL_CHARACTERS only to hold `min_size`.
        """
        candidates: dict[int, Document] = {}
        priorities: list[int] = []
        character_count, evicted_priority = 0, -math.inf
        for candidate in self._iterate_candidates(documents):
            priority = xxhash.xxh3_64_intdigest(encode_text(compute_duplicate_key(candidate.text)), seed)
            if priority <= evicted_priority or priority in candidates or self._is_labelled(candidate):
                continue
            candidates[priority] = candidate
            heapq.heappush(priorities, priority)
            character_count += len(candidate.text)
            while len(candidates) > (min_size if character_count > MAX_POOL_CHARACTERS else max_size):
                evicted_priority = heapq.heappop(priorities)
                character_count -= len(candidates.pop(evicted_priority).text)
        segmented = (self._segment_candidate(candidates[priority]) for priority in sorted(candidates))
        return [candidate for candidate in segmented if candidate.sentences]

    def _iterate_candidates(self, documents: Iterable[Document]) -> Iterator[Document]:
        with track_progress("Reading documents") as advance_progress:
            for document in documents:
                advance_progress(1)
                if self.unit == "document":
                    yield from [document] if document.text.strip() else []
                elif not self.labelled_text.contains_text(document.text):
                    yield from self._split_document(document)

    def _split_document(self, document: Document) -> Iterator[Document]:
        spans = self._find_sentence_spans(document)
        if len(spans) == 1:
            yield document
            return
        for index, (start, end) in enumerate(spans):
            yield Document(
                document.text[start:end],
                id=None if document.id is None else f"{document.id}#{index + 1}",
                sentences=(_shift_sentence(document.sentences[index]),) if document.sentences else (),
                is_tokenised=document.is_tokenised,
                fields={"document_id": document.id, "document_offset": start},
                source=document.source,
                line=document.line,
            )

    def _find_sentence_spans(self, document: Document) -> list[tuple[int, int]]:
        """Raw text is not split into words here, because most candidates of a large input are evicted."""
        if document.sentences:
            return [(sentence.start, sentence.end) for sentence in document.sentences]
        offsets = sorted({0, *self.segmenter.find_sentence_boundaries(document), len(document.text)})
        pieces = ((start, document.text[start:end]) for start, end in pairwise(offsets))
        return [
            (start + len(text) - len(text.lstrip()), start + len(text.rstrip()))
            for start, text in pieces
            if text.strip()
        ]

    def _is_labelled(self, candidate: Document) -> bool:
        contains_text = self.labelled_text.contains_text
        return contains_text(candidate.text) or (
            self.unit == "document"
            and all(contains_text(candidate.text[start:end]) for start, end in self._find_sentence_spans(candidate))
        )

    def _segment_candidate(self, candidate: Document) -> Document:
        return replace(candidate, entities=(), sentences=tuple(self.segmenter.split_sentences(candidate)))


def _shift_sentence(sentence: Sentence) -> Sentence:
    offset = sentence.start
    return replace(sentence, word_spans=tuple((start - offset, end - offset) for start, end in sentence.word_spans))
