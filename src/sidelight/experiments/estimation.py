"""Rough durations, from operation counts and the measured speed of the device's matrix products."""

import math
import time
from dataclasses import dataclass
from typing import Any, Self

import torch

from sidelight.encoder.hardware import Hardware
from sidelight.experiments.checkpoints import Checkpoint
from sidelight.experiments.retrieval_cache import RetrievalCache
from sidelight.experiments.splits import list_sentences, read_splits, sample_labelled_sentences
from sidelight.training.recipe import fill_defaults, select_entity_free_share

_EFFICIENCY = 0.55  # The share of the peak rate that an encoder reaches.
_TASK_SECONDS = 1.0
_GPU_STEP_SECONDS_PER_LAYER = 0.003  # Small batches are bound by kernel launches.
_VOCABULARY_LAYERS = 6  # A causal model's output projection costs about as much as this many layers.
_RELATIVE_LENGTHS = {"none": 1.0, "default": 1.6, "cl-kl": 3.0}
_CONTEXT_RELATIVE_LENGTH = 2.0


def measure_operation_rate(hardware: Hardware, thread_count: int) -> float:
    """Return the floating-point operations per second of a large matrix product."""
    size = 512 if hardware.device.type == "cpu" else 4096
    matrix, durations = torch.ones(size, size, device=hardware.device), []
    previous_count = torch.get_num_threads()
    torch.set_num_threads(thread_count)
    for _ in range(20):
        start_time = time.perf_counter()
        with hardware.enable_autocast():
            (matrix @ matrix)[0, 0].item()
        durations.append(time.perf_counter() - start_time)
    torch.set_num_threads(previous_count)
    return 2 * size**3 / min(durations)


@dataclass(frozen=True)
class Estimator:
    """Each method returns seconds for one worker."""

    operation_rate: float
    is_gpu: bool
    corpus_characters: int
    split_characters: list[int]
    sentence_count: int
    cache: RetrievalCache

    @classmethod
    def from_cache(cls, cache: RetrievalCache, operation_rate: float, is_gpu: bool) -> Self:
        splits = read_splits(cache.study.data)
        parts = [list_sentences(part) for part in (splits.dataset.train, splits.dataset.dev, splits.test)]
        characters = [sum(len(sentence.text) for sentence in part) for part in parts]
        labelled = list_sentences(sample_labelled_sentences(splits.dataset.train, None))
        share = cache.study.settings.training.entity_free_share or select_entity_free_share(len(parts[0]))
        characters[0] = round(share * characters[0] + (1 - share) * sum(len(sentence.text) for sentence in labelled))
        corpus_characters = sum(map(len, cache.open_corpus().iterate_texts()))
        return cls(operation_rate, is_gpu, corpus_characters, characters, len(parts[0]), cache)

    def estimate_encoding(self, checkpoint: Checkpoint | None, character_count: float, extra_layers: int = 0) -> float:
        if checkpoint is None:
            return _TASK_SECONDS
        subword_operations = 24 * checkpoint.hidden_size**2 * (checkpoint.layer_count + extra_layers)
        operation_count = character_count * checkpoint.subwords_per_character * subword_operations
        return _TASK_SECONDS + operation_count / (_EFFICIENCY * self.operation_rate)

    def estimate_perplexities(self) -> float:
        character_count = 3 * self.split_characters[0] + self.corpus_characters
        return self.estimate_encoding(self.cache.study.language_model, character_count, _VOCABULARY_LAYERS)

    def estimate_search(self, character_count: int) -> float:
        encoder = self.cache.study.retrieval_encoder
        assert encoder
        pair_count = character_count * self.corpus_characters * encoder.subwords_per_character**2
        rate = self.operation_rate / (10 if self.is_gpu else 1)  # A GPU searches in fp32.
        return self.estimate_encoding(encoder, character_count) + 2 * encoder.hidden_size * pair_count / rate

    def estimate_run(self, encoder_name: str, method: str) -> float:
        encoder = next(encoder for encoder in self.cache.study.encoders if encoder.name == encoder_name)
        config, (train, dev, test) = self.cache.study.settings.training, self.split_characters
        shape: Any = encoder  # fill_defaults reads only hidden_size and layer_count.
        config = fill_defaults(config, self.sentence_count, shape, "bm25" if method == "default" else method)
        assert config.epochs and config.batch_size
        epochs = config.epochs
        pass_count = 3 - 2 * min(1, config.frozen_layers / encoder.layer_count)
        relative_length = _RELATIVE_LENGTHS.get(method, _CONTEXT_RELATIVE_LENGTH)
        epoch_characters = (relative_length if config.trains_on_contexts else 1) * (pass_count * train + dev)
        character_count = epochs * epoch_characters + relative_length * (2 * dev + test)
        step_count = epochs * math.ceil(self.sentence_count / config.batch_size)
        launch_seconds = self.is_gpu * step_count * (encoder.layer_count + 4) * _GPU_STEP_SECONDS_PER_LAYER
        return max(self.estimate_encoding(encoder, character_count), launch_seconds)
