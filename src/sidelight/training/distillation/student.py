"""The student's two training stages, fitted to a time budget."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sidelight.artifacts.manifest import read_json, write_json
from sidelight.encoder.hardware import Hardware
from sidelight.inference.model import Model
from sidelight.training.config import TrainingConfig
from sidelight.training.dataset import Dataset
from sidelight.training.examples import Example, reduce_entity_free_examples, select_epoch_examples
from sidelight.training.initialization import record_training_data
from sidelight.training.loop import Trainer
from sidelight.training.objective import Objective
from sidelight.training.recipe import compute_learning_rate, fill_defaults
from sidelight.training.train import TrainingJob
from sidelight.training.validation import Validator

logger = logging.getLogger(__name__)

_BATCH_SIZE = 16
_LEARNING_RATE_FACTOR, _GOLD_LEARNING_RATE_FACTOR = 1.5, 0.25
_MAX_EPOCHS = 20
_MAX_GOLD_TIME_SHARE = 0.2
_TIMED_STEP_COUNT = 4
# The optimiser's update and the checkpoints, which the timed steps leave out.
_STEP_OVERHEAD_FACTOR = 1.15


@dataclass(frozen=True)
class StudentJob:
    """`config` holds the user's settings. Its `epochs`, if set, replaces the time budget of the first stage."""

    student: Model
    dataset: Dataset
    config: TrainingConfig
    hardware: Hardware
    checkpoint_directory: Path

    def train_student(self, examples: list[Example], seconds: float) -> Model:
        student, config, encoder = self.student, self.config, self.student.network.encoder
        examples = reduce_entity_free_examples(examples, student.tag_set, config.entity_free_share)
        plan_path = self.checkpoint_directory / "plan.json"
        if not plan_path.exists():
            write_json(plan_path, self._plan_epochs(select_epoch_examples(examples, 0, config.seed), seconds))
        epochs, gold_epochs = read_json(plan_path)
        settings = {
            "epochs": math.ceil(epochs),
            "evaluation_interval": math.ceil(epochs),
            "batch_size": config.batch_size or _BATCH_SIZE,
            "learning_rate": config.learning_rate or _LEARNING_RATE_FACTOR * compute_learning_rate(encoder),
            "freeze_word_embeddings": False,
        }
        logger.info("Training the student on %s model-labelled sentences.", f"{len(examples):,}")
        epoch_share = epochs / math.ceil(epochs)
        directory = self.checkpoint_directory / "distillation"
        directory.mkdir(exist_ok=True)
        objective = Objective(student, config.model_copy(update=settings), self.hardware)
        Trainer(objective, Validator([], student, self.hardware), False, directory).train(
            [replace(example, sampling_rate=epoch_share * example.sampling_rate) for example in examples]
        )
        student = replace(student, summary=student.summary | {"model_labelled_sentence_count": len(examples)})
        return self._train_on_gold(student, gold_epochs) if self.dataset.train else student

    def _fill_gold_config(self) -> TrainingConfig:
        config = self.config.model_copy(update={"epochs": None, "batch_size": None, "learning_rate": None})
        dataset, encoder = self.dataset, self.student.network.encoder
        return fill_defaults(config, len(dataset.sentences), encoder, "none", dataset.dev_sentence_count)

    def _train_on_gold(self, student: Model, epochs: int) -> Model:
        config = self._fill_gold_config()
        settings = {
            "epochs": epochs,
            "learning_rate": _GOLD_LEARNING_RATE_FACTOR * compute_learning_rate(student.network.encoder),
        }
        job = TrainingJob(config.model_copy(update=settings), self.hardware, self.checkpoint_directory)
        return job.fit_model(record_training_data(student, self.dataset), self.dataset)

    def _plan_epochs(self, examples: Sequence[Example], seconds: float) -> tuple[float, int]:
        """Return the passes over `examples` and over the gold data that fit `seconds`."""
        word_count = seconds / self._measure_word_seconds(examples)
        gold_epochs = 0
        if gold_word_count := sum(len(sentence.word_spans) for sentence in self.dataset.sentences):
            affordable_epochs = int(_MAX_GOLD_TIME_SHARE * word_count / gold_word_count)
            gold_epochs = max(1, min((self._fill_gold_config().epochs or 0) // 3, affordable_epochs))
        word_count = max(word_count - gold_epochs * gold_word_count, word_count / 2)
        epochs = min(_MAX_EPOCHS, word_count / sum(len(example.tags) for example in examples))
        return self.config.epochs or epochs, gold_epochs

    def _measure_word_seconds(self, examples: Sequence[Example]) -> float:
        """Time some forward and backward passes, after one that warms up. No parameter changes."""
        network, generator = self.student.network.to(self.hardware.device).train(), np.random.default_rng(0)
        network.encoder.freeze_parameters(False, self.config.frozen_layers)
        objective, durations = Objective(self.student, self.config, self.hardware), []
        for _ in range(1 + _TIMED_STEP_COUNT):
            indices = generator.integers(len(examples), size=self.config.batch_size or _BATCH_SIZE)
            batch, start_time = [examples[index] for index in indices], time.monotonic()
            objective.accumulate_gradients(batch, generator)
            durations.append((time.monotonic() - start_time) / sum(len(example.tags) for example in batch))
        network.zero_grad()
        return _STEP_OVERHEAD_FACTOR * float(np.median(durations[1:]))
