"""Creation of encoders from checkpoints, and storage of modules that contain one."""

import shutil
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from sidelight.artifacts.array_file import write_arrays
from sidelight.artifacts.manifest import write_json
from sidelight.encoder.base import Encoder
from sidelight.encoder.bert import BertEncoder
from sidelight.encoder.bert_config import convert_config, convert_weights, is_bert_architecture
from sidelight.encoder.checkpoint import TOKENIZER_PATTERNS, find_files, read_config, read_weights
from sidelight.errors import SidelightError

_WEIGHTS_NAME = "weights.safetensors"


def create_encoder(
    config: dict[str, Any], weights: dict[str, torch.Tensor] | None = None, has_classifier: bool = False
) -> Encoder:
    """Return the encoder of a Hugging Face `config`. Without `weights`, call `load_stored_weights` before use."""
    try:
        if not is_bert_architecture(config):
            from sidelight.encoder.plain import PlainEncoder

            return PlainEncoder(config, weights, has_classifier)
        with torch.device("meta"):
            encoder = BertEncoder(convert_config(config))
        if weights is not None:
            encoder.load_state_dict(convert_weights(config, weights), assign=True)
    except (KeyError, RuntimeError) as error:
        raise SidelightError(
            f"The checkpoint's weights do not match its config.json ({str(error)[:200]}). Choose another checkpoint."
        ) from error
    return encoder


def load_pretrained_encoder(directory: Path) -> Encoder:
    return create_encoder(read_config(directory), read_weights(directory))


def store_module(module: torch.nn.Module, checkpoint_directory: Path, directory: Path) -> None:
    """Write the weights of `module` in fp32, with the configuration and tokenizer of `checkpoint_directory`."""
    directory.mkdir(parents=True, exist_ok=True)
    write_arrays(directory / _WEIGHTS_NAME, {name: value.cpu().numpy() for name, value in module.state_dict().items()})
    for path in find_files(checkpoint_directory, TOKENIZER_PATTERNS):
        shutil.copyfile(path, directory / path.name)
    config = read_config(checkpoint_directory)
    config.pop("_name_or_path", None)
    write_json(directory / "config.json", config)


def load_stored_weights(module: torch.nn.Module, directory: Path) -> None:
    module.load_state_dict(load_file(directory / _WEIGHTS_NAME), assign=True)
