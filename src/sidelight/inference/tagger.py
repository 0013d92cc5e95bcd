"""Tagging of documents with a loaded model."""

import copy
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import batched

import numpy as np

from sidelight.chunking import split_into_chunks
from sidelight.document import Document, Entity
from sidelight.encoder.hardware import Hardware
from sidelight.errors import SidelightError
from sidelight.features.builder import SentenceFeatures
from sidelight.gazetteer import Gazetteer, Linker
from sidelight.inference.decoding import add_match_evidence, decode_sentences
from sidelight.inference.model import Model
from sidelight.inference.prediction import EmissionPredictor
from sidelight.retrieval.retriever import Retriever

_CHUNK_CHARACTERS = 64_000
_CHUNK_SENTENCES = 1024
_SCORE_DECIMALS = 4


class Tagger:
    """Finds entities. Create one with `load_tagger` or `train_tagger`.

    Attributes:
        labels: The labels that the tagger can output.
        precision: The precision in use: fp32, bf16 or int8.
        fingerprint: A value that changes with the model, its corpus and gazetteer, and the precision.
    """

    def __init__(self, model: Model, hardware: Hardware, added_gazetteer: Gazetteer, fingerprint: str) -> None:
        self._trained_gazetteer = model.gazetteer
        self._set_model(model, added_gazetteer)
        self.hardware = hardware
        self.predictor = EmissionPredictor(self.model, hardware)
        self.precision = self.predictor.precision
        self.fingerprint = f"{fingerprint}-int8" if self.precision == "int8" else fingerprint
        self.training_record = model.training_record

    def _set_model(self, model: Model, added_gazetteer: Gazetteer) -> None:
        self.model = replace(model, gazetteer=model.gazetteer.merge(added_gazetteer)) if added_gazetteer else model
        forced_labels = {
            entry.label for entry in self.model.gazetteer.entries if entry.mode == "forced" and entry.label
        }
        self.labels = sorted({*model.tag_set.labels, *forced_labels})
        self._has_added_names = bool(added_gazetteer)
        self._linker = Linker(self.model.gazetteer, model.training_links, labels=self.labels)

    def replace_sources(self, retriever: Retriever, added_gazetteer: Gazetteer | None = None) -> "Tagger":
        """Return a tagger that shares the loaded network and `fingerprint`. None keeps the current gazetteer."""
        tagger = copy.copy(self)
        tagger.model = replace(self.model, retriever=retriever)
        if added_gazetteer is not None:
            tagger._set_model(replace(tagger.model, gazetteer=self._trained_gazetteer), added_gazetteer)
        return tagger

    def tag_texts(
        self, texts: Iterable[str], labels: Collection[str] | None = None, threshold: float | None = None
    ) -> list[Document]:
        """Return one document for each text. See `tag_documents`."""
        if isinstance(texts, str):
            raise SidelightError("`texts` is one string. Pass a list of texts: tag_texts([text]).")
        return list(self.tag_documents(map(Document, texts), labels, threshold))

    def tag_documents(
        self, documents: Iterable[Document], labels: Collection[str] | None = None, threshold: float | None = None
    ) -> Iterator[Document]:
        """Yield each document with its predicted entities, sentences and contexts, in order and as a stream.

        Args:
            labels: Keep only the entities with one of these labels.
            threshold: Keep only the entities with at least this probability.
        """
        if unknown_labels := sorted(set(labels or ()) - set(self.labels)):
            raise SidelightError(f"The model lacks the labels {unknown_labels}. Choose from {self.labels}.")
        for chunk in split_into_chunks(documents, lambda item: len(item.text), _CHUNK_CHARACTERS, _CHUNK_SENTENCES):
            prepared = self.model.feature_builder.prepare_documents(chunk)
            for document, entities in zip(prepared, self._find_entities(prepared), strict=True):
                kept_entities = tuple(
                    entity
                    for entity in entities
                    if (labels is None or entity.label in labels) and (entity.score or 0) >= (threshold or 0)
                )
                yield self._linker.link_document(replace(document, entities=kept_entities))

    def _find_entities(self, documents: Sequence[Document]) -> list[list[Entity]]:
        entities: list[list[Entity]] = [[] for _ in documents]
        indexed_features = (
            (index, features)
            for index, document in enumerate(documents)
            for features in map(self.model.feature_builder.build_features, document.sentences)
            if features.text.words
        )
        for group in batched(indexed_features, _CHUNK_SENTENCES):
            sentences = [features for _, features in group]
            span_lists = decode_sentences(self.compute_emissions(sentences), sentences, self.model.network.crf)
            for (index, features), spans in zip(group, span_lists, strict=True):
                for span, score in spans:
                    start, end = features.text.spans[span.start][0], features.text.spans[span.end - 1][1]
                    text = documents[index].text[start:end]
                    entities[index].append(Entity(start, end, text, span.label, round(score, _SCORE_DECIMALS)))
        return entities

    def compute_emissions(self, sentences: Sequence[SentenceFeatures]) -> np.ndarray:
        """Return [word, tag]: the network's scores, with the tuned bias and the evidence of added gazetteer names."""
        model = self.model
        windows = [window for sentence in sentences for window in model.window_builder.build_windows(sentence)]
        lengths = [len(sentence.text.words) for sentence in sentences]
        offsets = np.zeros((sum(lengths), len(model.tag_set.tags)), np.float32)
        bias = model.settings.entity_bias if model.retriever.corpus else model.settings.entity_bias_without_corpus
        offsets[:, model.tag_set.is_outside] -= bias
        first_word = 0
        for sentence in sentences if self._has_added_names else ():
            words = sentence.text.words
            for match in sentence.matches:
                if match.mode == "evidence" and not self._is_trained_name(words[match.start : match.end]):
                    add_match_evidence(offsets[first_word:], words, match, model.tag_set)
            first_word += len(words)
        return self.predictor.predict_emissions(windows, offsets, lengths)

    def _is_trained_name(self, words: list[str]) -> bool:
        """The network has learned how far to trust the names that it was trained with, so they get no bonus."""
        matches = self._trained_gazetteer.find_matches(words) if self._trained_gazetteer else []
        return any(match.end - match.start == len(words) for match in matches)
