"""Saved models on the Hugging Face Hub. A manifest is untrusted: it may name only data files inside the snapshot."""

import re
from contextlib import suppress
from pathlib import Path

from sidelight.artifacts.manifest import MANIFEST_NAME, get_artifact_kind, read_json
from sidelight.encoder.checkpoint import build_download_error
from sidelight.errors import SidelightError

_SEGMENT = re.compile(r"\w[\w.-]*", re.ASCII)
_DATA_SUFFIXES = (".json", ".safetensors", ".txt", ".model", ".codes")


def download_saved_model(name: str) -> Path | None:
    """Return the snapshot directory of `NAME[@REVISION]`, or None if the repository holds no saved model.

    A model that is complete in the cache is used without a network request.
    """
    from huggingface_hub import snapshot_download

    repository, _, revision = name.partition("@")
    with suppress(OSError, ValueError):
        directory = Path(snapshot_download(repository, revision=revision or None, local_files_only=True))
        if (directory / "config.json").exists():
            return None
        if get_artifact_kind(directory) == "model" and all(map(Path.is_file, list_model_files(directory))):
            return _check_references(directory)
    try:
        patterns = [MANIFEST_NAME, "config.json"]
        directory = Path(snapshot_download(repository, revision=revision or None, allow_patterns=patterns))
        if (directory / "config.json").exists() or get_artifact_kind(directory) != "model":
            return None
        patterns = [path.relative_to(directory).as_posix() for path in list_model_files(directory)]
        snapshot_download(repository, revision=directory.name, allow_patterns=patterns)
    except (OSError, ValueError) as error:
        raise build_download_error(name, error) from error
    return _check_references(directory)


def list_model_files(directory: Path) -> list[Path]:
    """Return the files that the manifest of `directory` lists, after checking their names."""
    names = read_json(directory / MANIFEST_NAME).get("files")
    if not isinstance(names, dict):
        raise _build_manifest_error(directory, names)
    for name in names:
        if not name.endswith(_DATA_SUFFIXES) or not all(map(_SEGMENT.fullmatch, name.split("/"))):
            raise _build_manifest_error(directory, name)
    return [directory / name for name in names]


def _check_references(directory: Path) -> Path:
    """Check the names from which loading builds paths: the parts directory, the shards and the retrieval encoder."""
    try:
        parts_name = _check_segment(directory, read_json(directory / MANIFEST_NAME)["content"]["parts"])
        state = read_json(directory / parts_name / "retrieval" / "retriever.json")
        for name in [*state["shards"], *([state["vectors"]["fingerprint"]] if state["vectors"] else [])]:
            _check_segment(directory, name)
    except (KeyError, TypeError, OSError) as error:
        raise SidelightError(f"The model {directory} is incomplete ({error}). Upload its whole directory.") from error
    return directory


def _check_segment(directory: Path, name: str) -> str:
    if not _SEGMENT.fullmatch(name):
        raise _build_manifest_error(directory, name)
    return name


def _build_manifest_error(directory: Path, value: object) -> SidelightError:
    return SidelightError(
        f"The model {directory} refers to {value!r:.200}, which is not a data file inside it. Choose another model."
    )
