"""Resolution of dataset names to verified local files."""

import hashlib
import logging
import os
from collections.abc import Sequence
from contextvars import ContextVar
from pathlib import Path

from sidelight.datasets.catalog import DATASETS, parse_dataset_name
from sidelight.errors import SidelightError

logger = logging.getLogger(__name__)

BASE_URL = "https://raw.githubusercontent.com"
DATA_DIRECTORY_VARIABLE = "SIDELIGHT_DATA_DIRECTORY"
_data_directory: ContextVar[str | Path | None] = ContextVar("data_directory", default=None)


def set_data_directory(directory: str | Path | None) -> None:
    """Read named datasets from `directory`. With None they come from SIDELIGHT_DATA_DIRECTORY or are downloaded."""
    _data_directory.set(directory)


def resolve_dataset_path(path: str | Path, default_split: str = "train") -> Path:
    """Return the file of `NAME[:SPLIT]`, which is downloaded if need be. Any other `path` is returned as it is."""
    if (reference := parse_dataset_name(path)) is None:
        return Path(path)
    name, split = reference
    file_name, checksum = DATASETS[name].files[split or default_split]
    if directory := _data_directory.get() or os.environ.get(DATA_DIRECTORY_VARIABLE):
        return _verify_file(Path(directory) / name / file_name, checksum)
    return _download_file(name, file_name, checksum)


def resolve_dev_path(train_paths: Sequence[Path], dev_path: Path | None) -> Path | None:
    """Return the file of `dev_path`. Without one, a single dataset name in `train_paths` gives its dev split."""
    if dev_path is not None:
        return resolve_dataset_path(dev_path, "dev")
    reference = parse_dataset_name(train_paths[0]) if len(train_paths) == 1 else None
    return resolve_dataset_path(f"{reference[0]}:dev") if reference and reference[1] in (None, "train") else None


def compute_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _verify_file(path: Path, checksum: str) -> Path:
    if not path.is_file():
        raise SidelightError(f"{path} does not exist. Correct --data-directory, or omit it to download the dataset.")
    if compute_sha256(path) != checksum:
        raise SidelightError(
            f"{path} does not match the published file's checksum: its text or line endings differ. "
            "Restore it, or give its path instead of the dataset's name."
        )
    return path


def _download_file(name: str, file_name: str, checksum: str) -> Path:
    import pooch

    dataset = DATASETS[name]
    url = f"{BASE_URL}/{dataset.remote_path}/{file_name}"
    directory = Path(pooch.os_cache("sidelight")) / "datasets" / name
    pooch.get_logger().setLevel(logging.WARNING)
    if not (directory / file_name).exists():
        logger.info("Downloading %s of %s.", file_name, dataset.credit)
    try:
        return Path(pooch.retrieve(url, f"sha256:{checksum}", file_name, directory))
    except (OSError, ValueError) as error:
        cause = type(error).__name__ if isinstance(error, OSError) else "it does not match its checksum"
        raise SidelightError(
            f"{url} could not be downloaded ({cause}). Check the network connection, "
            f"or give --data-directory DIRECTORY with the file as DIRECTORY/{name}/{file_name}."
        ) from error
