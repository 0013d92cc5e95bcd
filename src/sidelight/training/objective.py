"""The loss of a batch, with the dropout and consistency terms that keep a model independent of its contexts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from sidelight.encoder.batching import group_by_length
from sidelight.encoder.hardware import Hardware
from sidelight.inference.model import Model
from sidelight.network.network import Window
from sidelight.network.token_marginals import compute_token_divergence
from sidelight.training.config import TrainingConfig
from sidelight.training.examples import Example


@dataclass(frozen=True, slots=True)
class _Views:
    """The windows of one example, and for the consistency loss its windows without the corpus."""

    example: Example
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
        is_cl_kl = self.config.objective == "cl-kl"
        if generator.random() < self.config.gazetteer_dropout:
            features = features.remove_gazetteer()
        if generator.random() >= (self.config.context_dropout or 0) and not is_cl_kl:
            return _Views(example, build_windows(features), [])
        plain_windows = build_windows(features.remove_corpus())
        if self.config.consistency_weight or is_cl_kl:
            return _Views(example, build_windows(features), plain_windows)
        return _Views(example, plain_windows, [])

    def _compute_loss(self, views: list[_Views]) -> torch.Tensor:
        paired = [view for view in views if view.plain_windows]
        views = paired + [view for view in views if not view.plain_windows]
        windows = [window for view in views for window in view.windows]
        windows += [window for view in paired for window in view.plain_windows]
        emissions = self.model.network.compute_emissions(windows, self.hardware)
        loss = self._compute_label_loss(emissions, [view.example for view in views + paired])
        if paired:
            lengths = [len(view.example.tags) for view in paired]
            loss = loss + self._compute_consistency_loss(emissions[-sum(lengths) :], emissions[: sum(lengths)], lengths)
        return loss

    def _compute_label_loss(self, emissions: torch.Tensor, examples: list[Example]) -> torch.Tensor:
        """Either all of `examples` have a teacher's emissions, or none has."""
        crf, lengths = self.model.network.crf, [len(example.tags) for example in examples]
        if targets := [example.teacher_emissions for example in examples if example.teacher_emissions is not None]:
            temperature, target_emissions = self.config.temperature, torch.from_numpy(np.concatenate(targets))
            return temperature * crf.compute_divergence(
                emissions / temperature, target_emissions / temperature, lengths
            )
        tags = np.concatenate([example.tags for example in examples])
        is_unannotated = np.repeat([example.is_unannotated for example in examples], lengths, axis=0)
        return crf.compute_loss(emissions, tags, lengths, is_unannotated & crf.tag_set.is_outside[tags, None])

    def _compute_consistency_loss(self, plain: torch.Tensor, target: torch.Tensor, lengths: list[int]) -> torch.Tensor:
        crf = self.model.network.crf
        if self.config.objective == "cl-kl":
            return compute_token_divergence(crf, plain, target, lengths, self.config.temperature)
        return (self.config.consistency_weight or 0) * crf.compute_divergence(plain, target, lengths)
