"""Tag scores in the fastest precision that keeps fp32's entities."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from sidelight.encoder.hardware import Hardware
from sidelight.encoder.quantization import create_random_sequences, quantize_encoder, selects_int8
from sidelight.inference.model import Model
from sidelight.network.lattice import compute_margins
from sidelight.network.network import Network, Window

# Chosen on the dev sets of CoNLL++ and WNUT-17, with benchmarks/fallback_margin.py.
_MIN_FALLBACK_MARGIN = 0.1
_MARGIN_TO_ERROR_RATIO = 4


class EmissionPredictor:
    """In int8, a window is computed again in fp32 if another tag sequence is within `fallback_margin` of the best.

    Attributes:
        precision: fp32, bf16 or int8.
    """

    def __init__(self, model: Model, hardware: Hardware) -> None:
        self.precision = "int8" if selects_int8(model.network.encoder, hardware) else hardware.precision
        self._model = model
        self._hardware = replace(hardware, precision="fp32") if self.precision == "int8" else hardware
        self._hardware.prepare_for_inference(model.network.encoder)
        model.network.to(hardware.device).eval()

    @cached_property
    def _int8_network(self) -> Network:
        network = self._model.network
        encoder = quantize_encoder(network.encoder, self._model.feature_builder.aligner.tokenizer)
        return copy.deepcopy(network, {id(network.encoder): encoder})

    @cached_property
    def fallback_margin(self) -> float:
        """Networks differ in their int8 error, so the margin grows with that error on random subwords."""
        network, tokenizer = self._model.network, self._model.feature_builder.aligner.tokenizer
        # Four sequences have enough rows for the kernel that large batches use, so no other weights are packed.
        sequences = create_random_sequences(network.encoder, tokenizer, count=4, seed=1)
        windows = [Window(ids, np.zeros((len(ids), 1), np.int16), np.arange(len(ids))) for ids in sequences]
        expected = network.predict_emissions(windows[:2], self._hardware, in_streams=True)
        errors = self._int8_network.predict_emissions(windows, self._hardware)[: len(expected)] - expected
        return max(_MIN_FALLBACK_MARGIN, _MARGIN_TO_ERROR_RATIO * float(errors.std()))

    def predict_emissions(self, windows: Sequence[Window], offsets: np.ndarray, lengths: Sequence[int]) -> np.ndarray:
        """Return [word, tag]: the network's scores plus `offsets`, for sentences with `lengths` words."""
        network = self._model.network
        if self.precision != "int8" or not windows:
            return network.predict_emissions(windows, self._hardware, in_streams=True) + offsets
        emissions = self._int8_network.predict_emissions(windows, self._hardware, in_streams=True) + offsets
        margins = compute_margins(emissions, network.crf.get_legal_transitions(), [*filter(None, lengths)])
        window_indices = np.repeat(np.arange(len(windows)), [len(window.word_positions) for window in windows])
        uncertain_indices = np.unique(window_indices[margins < self.fallback_margin])
        rows = np.isin(window_indices, uncertain_indices)
        uncertain_windows = [windows[index] for index in uncertain_indices]
        emissions[rows] = network.predict_emissions(uncertain_windows, self._hardware, in_streams=True) + offsets[rows]
        return emissions
