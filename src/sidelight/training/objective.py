"""The loss of a batch, with the dropout and consistency terms that keep a model independent of its contexts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from sidelight.encoder.batching import group_by_length
from sidelight.encoder.hardware import Hardware
from sidelight.inference.model import Model
from sidelight.network.network import Window
from sidelight.training.config import TrainingConfig
from sidelight.training.examples import Example


@dataclass(frozen=True, slots=True)
class _Views:
    """The windows of one example, and for the consistency loss its windows without the corpus."""

    tags: np.ndarray
    windows: list[Window]
    plain_windows: list[Window]


@dataclass(frozen=True)
class Objective:
    model: Model
    config: TrainingConfig
    hardware: Hardware

    def accumulate_gradients(self, batch: Sequence[Example], generator: np.random.Generator) -> float:
        """Add the gradient of the mean loss of `batch` to the parameters, and return that loss."""
        views = [self._sample_views(example, generator) for example in batch]
        sizes = [sum(len(window.subword_ids) for window in view.windows + view.plain_windows) for view in views]
        total_loss = 0.0
        for group in group_by_length(sizes, 3 * self.hardware.subword_budget):
            loss = self._compute_loss([views[index] for index in group]) / len(batch)
            loss.backward()
            total_loss += loss.item()
        return total_loss

    def _sample_views(self, example: Example, generator: np.random.Generator) -> _Views:
        features, build_windows = example.features, self.model.window_builder.build_windows
        if generator.random() < self.config.gazetteer_dropout:
            features = features.remove_gazetteer()
        if generator.random() >= (self.config.context_dropout or 0):
            return _Views(example.tags, build_windows(features), [])
        plain_windows = build_windows(features.remove_corpus())
        if self.config.consistency_weight:
            return _Views(example.tags, build_windows(features), plain_windows)
        return _Views(example.tags, plain_windows, [])

    def _compute_loss(self, views: list[_Views]) -> torch.Tensor:
        network = self.model.network
        paired = [view for view in views if view.plain_windows]
        views = paired + [view for view in views if not view.plain_windows]
        windows = [window for view in views for window in view.windows]
        windows += [window for view in paired for window in view.plain_windows]
        emissions = network.compute_emissions(windows, self.hardware)
        tag_arrays = [view.tags for view in views + paired]
        loss = network.crf.compute_loss(emissions, np.concatenate(tag_arrays), [len(tags) for tags in tag_arrays])
        if paired:
            lengths = [len(view.tags) for view in paired]
            divergence = network.crf.compute_divergence(emissions[-sum(lengths) :], emissions[: sum(lengths)], lengths)
            loss = loss + (self.config.consistency_weight or 0) * divergence
        return loss
