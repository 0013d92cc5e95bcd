"""Model-labelled sentences: how a teacher produces them, and their stored form."""

import json
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from sidelight.artifacts.array_file import map_arrays, write_arrays
from sidelight.document import Document, Entity, Sentence
from sidelight.inference.decoding import decode_sentences
from sidelight.inference.model import Model
from sidelight.inference.tagger import Tagger
from sidelight.training.examples import Example, build_examples

_HARD_LABEL_SCORE = 10.0


@dataclass(frozen=True)
class LabelledChunk:
    """Documents of one sentence with the teacher's entities, its emissions [word, tag], and the time that it took."""

    documents: list[Document]
    emissions: np.ndarray
    seconds: float

    def save(self, path: Path) -> None:
        records = [
            (document.text, document.sentences[0].word_spans, list(map(astuple, document.entities)))
            for document in self.documents
        ]
        content = np.frombuffer(json.dumps([records, self.seconds]).encode(), np.uint8)
        write_arrays(path, {"content": content, "emissions": self.emissions})

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = map_arrays(path)
        records, seconds = json.loads(arrays["content"].tobytes())
        documents = [
            Document(
                text,
                tuple(Entity(*values) for values in entities),
                sentences=(Sentence(text, tuple((start, end) for start, end in spans)),),
            )
            for text, spans, entities in records
        ]
        return cls(documents, arrays["emissions"].copy(), seconds)


def label_passages(teacher: Tagger, texts: Sequence[str]) -> LabelledChunk:
    start_time, builder, tag_set = time.monotonic(), teacher.model.feature_builder, teacher.model.tag_set
    pairs = [
        (passage.text, features)
        for passage in builder.prepare_documents(map(Document, texts))
        for features in map(builder.build_features, passage.sentences)
        if features.text.words
    ]
    sentences = [features for _, features in pairs]
    emissions = teacher.compute_emissions(sentences)
    span_lists = decode_sentences(emissions, sentences, teacher.model.network.crf) if sentences else []
    documents, first_word = [], 0
    for (passage, features), scored_spans in zip(pairs, span_lists, strict=True):
        offset = features.text.spans[0][0]
        word_spans = tuple((start - offset, end - offset) for start, end in features.text.spans)
        text = passage[offset : features.text.spans[-1][1]]
        scored_spans = [(span, score) for span, score in scored_spans if span.label in tag_set.labels]
        if any(match.mode != "evidence" for match in features.matches):  # Rules apply after the emissions.
            tags = tag_set.encode_spans([span for span, _ in scored_spans], len(word_spans))
            emissions[first_word : first_word + len(tags)] = _build_hard_emissions(tags, len(tag_set.tags))
        entities = []
        for span, score in scored_spans:
            start, end = word_spans[span.start][0], word_spans[span.end - 1][1]
            entities.append(Entity(start, end, text[start:end], span.label, score))
        documents.append(Document(text, tuple(entities), sentences=(Sentence(text, word_spans),)))
        first_word += len(word_spans)
    return LabelledChunk(documents, emissions, time.monotonic() - start_time)


def _build_hard_emissions(tags: np.ndarray, tag_count: int) -> np.ndarray:
    return (_HARD_LABEL_SCORE * (tags[:, None] == np.arange(tag_count))).astype(np.float32)


def build_student_examples(chunk: LabelledChunk, student: Model) -> list[Example]:
    """Where the student's tokenizer gives other words than the teacher's, the target is the teacher's entities."""
    examples, first_word = [], 0
    for document in chunk.documents:
        word_spans = list(document.sentences[0].word_spans)
        for example in build_examples([document], student):
            if example.features.text.spans == word_spans:
                target = chunk.emissions[first_word : first_word + len(word_spans)]
            else:
                target = _build_hard_emissions(example.tags, len(student.tag_set.tags))
            examples.append(Example(example.features, example.tags, example.is_unannotated, teacher_emissions=target))
        first_word += len(word_spans)
    return examples
