"""Download and reading of Hugging Face checkpoints. No checkpoint's code runs, and pickles need `allow_pickle`."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError  # type: ignore[attr-defined]
from safetensors.torch import load_file

from sidelight.artifacts.manifest import compute_file_checksum, compute_json_checksum, read_json
from sidelight.errors import SidelightError

TOKENIZER_PATTERNS = [
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "bpe.codes",
    "*.model",
]
_SAFETENSORS_PATTERNS = ["model.safetensors", "model-*-of-*.safetensors"]
_PICKLE_PATTERNS = ["pytorch_model.bin", "pytorch_model-*-of-*.bin"]


def find_files(directory: Path, patterns: list[str]) -> list[Path]:
    return sorted({path for pattern in patterns for path in directory.glob(pattern)})


def get_public_name(name: str) -> str:
    """Return `name` without the parent directories of a local checkpoint, which an artifact must not reveal."""
    return Path(name).resolve().name if Path(name).is_dir() else name


def resolve_checkpoint(name: str, allow_pickle: bool = False) -> Path:
    """Return the local directory of `name`: a directory, or `NAME[@REVISION]` on the Hugging Face Hub."""
    is_local = Path(name).is_dir()
    directory = Path(name) if is_local else _download_checkpoint(name, allow_pickle)
    if not (directory / "config.json").is_file():
        raise SidelightError(f"{name} has no config.json or manifest.json, so it is not a model. Check the path.")
    if not find_files(directory, _SAFETENSORS_PATTERNS + _PICKLE_PATTERNS * allow_pickle):
        raise SidelightError(
            f"{name} has no model.safetensors. If it ships only pytorch_model.bin, a pickle that can run code, "
            "add --allow-pickle if you trust it; otherwise choose another checkpoint."
        )
    return directory


def _download_checkpoint(name: str, allow_pickle: bool) -> Path:
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")

    def download_files(patterns: list[str], local_files_only: bool = False) -> Path:
        return Path(
            snapshot_download(
                repository, revision=revision or None, allow_patterns=patterns, local_files_only=local_files_only
            )
        )

    with suppress(OSError, ValueError):
        directory = download_files([], local_files_only=True)
        required = (["config.json"], ["tokenizer.json", "vocab.*", "*.model"], _SAFETENSORS_PATTERNS[:1])
        if all(find_files(directory, patterns) for patterns in required):
            return directory
    try:
        directory = download_files(["config.json", *TOKENIZER_PATTERNS, *_SAFETENSORS_PATTERNS])
        if allow_pickle and not find_files(directory, _SAFETENSORS_PATTERNS):
            download_files(_PICKLE_PATTERNS)
    except (OSError, ValueError) as error:
        raise build_download_error(name, error) from error
    return directory


def build_download_error(name: str, error: Exception) -> SidelightError:
    return SidelightError(
        f"{name} is not a local directory, and could not be downloaded from the Hugging Face Hub "
        f"({type(error).__name__}). Check the name and the network connection, or give a directory."
    )


def compute_checkpoint_checksum(directory: Path) -> str:
    return compute_json_checksum([compute_file_checksum(path) for path in list_checkpoint_files(directory)])


def list_checkpoint_files(directory: Path) -> list[Path]:
    return find_files(directory, ["config.json", *TOKENIZER_PATTERNS]) + _find_weight_files(directory)


def _find_weight_files(directory: Path) -> list[Path]:
    return find_files(directory, _SAFETENSORS_PATTERNS) or find_files(directory, _PICKLE_PATTERNS)


def read_config(directory: Path) -> dict[str, Any]:
    return read_json(directory / "config.json")


def read_weights(directory: Path) -> dict[str, torch.Tensor]:
    """Return the weights of a directory that `resolve_checkpoint` accepted."""
    weights: dict[str, torch.Tensor] = {}
    try:
        for path in _find_weight_files(directory):
            is_pickle = path.suffix == ".bin"
            weights |= torch.load(path, map_location="cpu", weights_only=True) if is_pickle else load_file(path)
    except (SafetensorError, RuntimeError) as error:
        raise SidelightError(f"The weights in {directory} are damaged ({error}). Download them again.") from error
    return weights
