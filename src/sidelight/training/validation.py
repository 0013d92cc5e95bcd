"""Scores on the dev set, and the decisions that are made from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from sidelight.document import Document
from sidelight.encoder.hardware import Hardware
from sidelight.features.builder import SentenceFeatures
from sidelight.inference.decoding import find_best_spans
from sidelight.inference.model import Model
from sidelight.metrics import Counts

_BIAS_STEP, _BIAS_STEP_COUNT = 0.5, 12


@dataclass(frozen=True)
class Calibration:
    entity_bias: float
    f1: float


class Validator:
    """Holds the features of segmented dev documents, which are built once and without their entities."""

    def __init__(self, documents: Sequence[Document], model: Model, hardware: Hardware) -> None:
        self._model, self._hardware = model, hardware
        self._sentences = [
            (index, features)
            for index, document in enumerate(documents)
            for features in map(model.feature_builder.build_features, document.sentences)
            if features.text.words
        ]
        self._gold = {
            (index, entity.start, entity.end, entity.label)
            for index, document in enumerate(documents)
            for entity in document.entities
        }

    @property
    def has_entities(self) -> bool:
        return bool(self._gold and self._sentences)

    def compute_emissions(self, has_corpus: bool = True) -> np.ndarray:
        sentences = [features if has_corpus else features.remove_corpus() for _, features in self._sentences]
        return self._predict_emissions(sentences)

    def compute_restored_emissions(self, emissions: np.ndarray) -> np.ndarray:
        """Return a copy of the result of `compute_emissions` in which letter case is restored from the corpus."""
        sentences = [self._model.feature_builder.restore_case(features) for _, features in self._sentences]
        is_restored = [sentence.restored_text is not None for sentence in sentences]
        rows = np.repeat(is_restored, [len(sentence.text.words) for sentence in sentences])
        restored_emissions = emissions.copy()
        restored_emissions[rows] = self._predict_emissions(list(compress(sentences, is_restored)))
        return restored_emissions

    def _predict_emissions(self, sentences: Sequence[SentenceFeatures]) -> np.ndarray:
        windows = [window for sentence in sentences for window in self._model.window_builder.build_windows(sentence)]
        return self._model.network.eval().predict_emissions(windows, self._hardware)

    def score_emissions(self, emissions: np.ndarray, entity_bias: float = 0.0) -> Counts:
        lengths = [len(features.text.words) for _, features in self._sentences]
        biased_emissions = emissions - entity_bias * self._model.tag_set.is_outside
        span_lists = find_best_spans(biased_emissions, lengths, self._model.network.crf)
        predicted = {
            (index, features.text.spans[span.start][0], features.text.spans[span.end - 1][1], span.label)
            for (index, features), spans in zip(self._sentences, span_lists, strict=True)
            for span in spans
        }
        return Counts(len(self._gold), len(predicted), len(predicted & self._gold))

    def calibrate(self, emissions: np.ndarray, tune_bias: bool) -> Calibration:
        """Return the bias at the maximum of the smoothed F1 curve. A tie goes to the bias that is nearest to 0."""
        if not tune_bias:
            return Calibration(0.0, self.score_emissions(emissions).f1)
        biases = _BIAS_STEP * np.arange(-_BIAS_STEP_COUNT, _BIAS_STEP_COUNT + 1)
        scores = np.array([self.score_emissions(emissions, bias).f1 for bias in biases])
        smoothed = np.convolve(np.pad(scores, 1, "edge"), [0.25, 0.5, 0.25], "valid")
        best = int((smoothed - 1e-6 * np.abs(biases)).argmax())
        return Calibration(float(biases[best]), float(scores[best]))
