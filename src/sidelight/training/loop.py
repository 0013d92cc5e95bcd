"""The optimisation loop."""

import logging
import math
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from sidelight.artifacts.job import check_disk_space
from sidelight.errors import SidelightError
from sidelight.progress import track_progress
from sidelight.training.checkpoint import EpochResult, Progress, TrainingState
from sidelight.training.config import TrainingConfig
from sidelight.training.examples import Example, select_epoch_examples, shuffle_into_batches
from sidelight.training.objective import Objective
from sidelight.training.optimizer import Optimizer, compute_rate_factor
from sidelight.training.validation import Validator

logger = logging.getLogger(__name__)

_MAX_CHECKPOINT_TIME_SHARE = 0.02
_TABLE_HEADER = "epoch      loss  dev precision  dev recall  dev F1  seconds"


def create_optimizer(parameters: dict[str, torch.nn.Parameter], config: TrainingConfig) -> Optimizer:
    """The encoder, the CRF and the other new parameters have separate learning rates. Vectors have no decay."""
    rates = {"encoder": config.learning_rate, "crf": config.crf_learning_rate}
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in parameters.items():
        rate = rates.get(name.partition(".")[0]) or config.head_learning_rate
        groups.setdefault((rate, config.weight_decay if parameter.ndim > 1 else 0.0), []).append(parameter)
    return Optimizer(groups)


def _format_result(result: EpochResult) -> str:
    scores = ["-" if score is None else f"{100 * score:.2f}" for score in (result.precision, result.recall, result.f1)]
    return (
        f"{result.epoch:5}  {result.loss:8.4f}  {scores[0]:>13}  {scores[1]:>10}  {scores[2]:>6}  {result.seconds:7.0f}"
    )


class Trainer:
    """Trains the network of `objective`. With `selects_epoch` it keeps the best epoch on dev, otherwise the last.

    Attributes:
        dev_emissions: The emissions of the kept epoch on the dev set, if this process computed them. They have
            contexts only if training has.
    """

    dev_emissions: np.ndarray | None = None

    def __init__(
        self, objective: Objective, validator: Validator, selects_epoch: bool, checkpoint_directory: Path
    ) -> None:
        self._objective, self._validator, self._selects_epoch = objective, validator, selects_epoch
        self._config, self._network = objective.config, objective.model.network.to(objective.hardware.device)
        self._network.encoder.freeze_parameters(self._config.freeze_word_embeddings, self._config.frozen_layers)
        parameters = {name: value for name, value in self._network.named_parameters() if value.requires_grad}
        self._state = TrainingState(parameters, create_optimizer(parameters, self._config))
        self._checkpoint_path = checkpoint_directory / "state.safetensors"
        self._next_checkpoint_time = time.monotonic() + self._config.checkpoint_interval_seconds

    def train(self, examples: Sequence[Example]) -> Progress:
        config, state = self._config, self._state
        assert config.epochs and config.batch_size
        if self._checkpoint_path.exists():
            state.restore(self._checkpoint_path)
            logger.info("Resuming after step %d.", state.progress.step)
        # Two checkpoints of four copies of the parameters exist while one replaces the other.
        checkpoint_count = 2 - self._checkpoint_path.exists()
        check_disk_space(
            self._checkpoint_path.parent,
            checkpoint_count * 4 * sum(value.nbytes for value in state.parameters.values()),
        )
        batch_count = math.ceil(len(select_epoch_examples(examples, 0, config.seed)) / config.batch_size)
        step_count = config.epochs * batch_count
        logger.info("\n".join([_TABLE_HEADER, *map(_format_result, state.progress.history)]))
        with (
            self._objective.hardware.enable_determinism(),
            track_progress("Training", step_count - state.progress.step) as advance_progress,
        ):
            for epoch in range(len(state.progress.history), config.epochs):
                batches = shuffle_into_batches(
                    select_epoch_examples(examples, epoch, config.seed),
                    config.batch_size,
                    np.random.default_rng([config.seed, 0, epoch]),
                )
                for batch in batches[state.progress.step - epoch * batch_count :]:
                    step = state.progress.step
                    self.run_step(batch, compute_rate_factor(step, step_count, config.warmup_share, config.schedule))
                    self._save_checkpoint_if_due()
                    advance_progress(1)
                self._finish_epoch(batch_count)
        self._network.load_state_dict(state.best_parameters, strict=False)
        return state.progress

    def run_step(self, batch: Sequence[Example], rate_factor: float) -> None:
        start_time, optimizer, progress = time.monotonic(), self._state.optimizer, self._state.progress
        generator = np.random.default_rng([self._config.seed, 1, progress.step])
        torch.manual_seed(int(generator.integers(2**63)))
        self._network.train()
        loss = self._objective.accumulate_gradients(batch, generator)
        if not math.isfinite(loss):
            raise SidelightError(f"Training diverged at step {progress.step}. Set a lower learning_rate with --config.")
        optimizer.apply_gradients(rate_factor)
        progress.step += 1
        progress.epoch_loss += loss
        progress.epoch_seconds += time.monotonic() - start_time

    def _finish_epoch(self, batch_count: int) -> None:
        state, progress, validator = self._state, self._state.progress, self._validator
        remaining_epochs = (self._config.epochs or 0) - len(progress.history) - 1
        is_scored = validator.has_entities and remaining_epochs % (self._config.evaluation_interval or 1) == 0
        emissions = validator.compute_emissions(self._config.trains_on_contexts) if is_scored else None
        counts = None if emissions is None else validator.score_emissions(emissions)
        scores = (counts.precision, counts.recall, counts.f1) if counts else (None, None, None)
        result = EpochResult(
            len(progress.history) + 1, progress.epoch_loss / batch_count, *scores, progress.epoch_seconds
        )
        logger.info(_format_result(result))
        if not self._selects_epoch or all((result.f1 or 0) >= (other.f1 or 0) for other in progress.history):
            progress.best_epoch, self.dev_emissions = result.epoch, emissions
            if self._selects_epoch:
                state.best_parameters = {name: value.detach().clone() for name, value in state.parameters.items()}
        progress.history.append(result)
        progress.epoch_loss = progress.epoch_seconds = 0.0

    def _save_checkpoint_if_due(self) -> None:
        start_time, interval = time.monotonic(), self._config.checkpoint_interval_seconds
        if start_time >= self._next_checkpoint_time:
            self._state.save(self._checkpoint_path)
            write_seconds = time.monotonic() - start_time
            delay = max(interval, write_seconds / _MAX_CHECKPOINT_TIME_SHARE) if interval else 0
            self._next_checkpoint_time = time.monotonic() + delay
