"""The checkpoints of an experiment: their validation, their size, and copies with fewer layers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sidelight.artifacts.manifest import link_files, write_json
from sidelight.document import Sentence
from sidelight.encoder.alignment import WordAligner
from sidelight.encoder.checkpoint import compute_checkpoint_checksum, get_public_name, read_config, resolve_checkpoint
from sidelight.encoder.defaults import check_vocabulary, sample_evenly
from sidelight.encoder.tokenizer import load_tokenizer
from sidelight.experiments.config import StudyConfig
from sidelight.experiments.settings import StudySettings

_LAYER_COUNT_KEYS = ("num_hidden_layers", "n_layers", "n_layer", "num_layers")
_HIDDEN_SIZE_KEYS = ("hidden_size", "dim", "n_embd", "d_model")
_LAYER_SETTINGS = {"encoders": "encoder_layers", "retrieval_encoder": "retrieval_layer"}


@dataclass(frozen=True)
class Checkpoint:
    """`reference` loads it and `name` is shown. `layer_count` is the number of layers that the experiment uses."""

    reference: str
    name: str
    directory: Path
    checksum: str
    layer_count: int
    hidden_size: int
    subwords_per_character: float

    def link_used_layers(self, directory: Path) -> Path:
        """Make `directory` a checkpoint with only the first `layer_count` layers, and return it."""
        config = read_config(self.directory)
        if _get_first_value(config, _LAYER_COUNT_KEYS) == self.layer_count:
            return self.directory
        for path in self.directory.iterdir():
            if path.is_file() and path.name != "config.json":
                link_files(path.resolve(), directory / path.name)
        layer_counts = {key: self.layer_count for key in _LAYER_COUNT_KEYS if key in config}
        write_json(directory / "config.json", config | layer_counts)
        return directory


def _get_first_value(config: dict[str, Any], keys: Sequence[str]) -> int:
    return next((config[key] for key in keys if key in config), 1)


def describe_checkpoint(
    config: StudyConfig, settings: StudySettings, key: str, name: str, sentences: Sequence[Sentence], allow_pickle: bool
) -> Checkpoint:
    """Download and check the checkpoint `name`, which is a value of `key`."""
    if (local_directory := config.path.parent / Path(name).expanduser()).is_dir():
        name = str(local_directory.resolve())
    with config.attribute_errors(key):
        if key == "language_model":
            from sidelight.retrieval.causal_model import resolve_causal_checkpoint

            directory = resolve_causal_checkpoint(name, allow_pickle)
        else:
            directory = resolve_checkpoint(name, allow_pickle)
        tokenizer = load_tokenizer(directory)
        check_vocabulary(name, WordAligner(tokenizer), sentences)
    values = read_config(directory)
    full_count = _get_first_value(values, _LAYER_COUNT_KEYS)
    layer_count = getattr(settings, _LAYER_SETTINGS[key]) or full_count if key in _LAYER_SETTINGS else full_count
    if layer_count > full_count:
        raise config.build_error(_LAYER_SETTINGS[key], f"{name} has {full_count} layers. Give at most that many.")
    texts = [sentence.text for sentence in sample_evenly(sentences)]
    return Checkpoint(
        name,
        get_public_name(name),
        directory,
        compute_checkpoint_checksum(directory),
        layer_count,
        _get_first_value(values, _HIDDEN_SIZE_KEYS),
        sum(len(ids) + 2 for ids in tokenizer.encode_texts(texts)) / sum(map(len, texts)),
    )
