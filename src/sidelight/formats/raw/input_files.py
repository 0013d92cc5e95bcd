"""Expansion of the paths that the user gave into files."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sidelight.datasets import resolve_dataset_path
from sidelight.errors import InputError
from sidelight.formats.streams import STANDARD_INPUT_NAME

BINARY_SUFFIXES = frozenset(
    ".7z .bin .bz2 .db .doc .docx .gif .jpeg .jpg .mp3 .mp4 .npy .odt .parquet .pdf .png .pptx .pyc .safetensors "
    ".tar .tif .tiff .webp .xls .xlsx .xz .zip .zst".split()
)
BINARY_REMEDY = "Export or extract it as plain text, CSV or JSON Lines."
_BRAT_SUFFIXES = (".ann", ".conf")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class InputFile:
    """`name` is the base of its documents' ids. For a brat text it is the id that the gold reader gives."""

    path: Path
    name: str
    is_brat_text: bool = False


def list_input_files(paths: Iterable[str | Path], default_split: str = "train") -> list[InputFile]:
    """Return the files of `paths` in order. A directory stands for its visible files, recursively and sorted.

    A dataset's name without a split stands for its `default_split`.
    """
    files = []
    for path in map(Path, paths):
        if str(path) == "-":
            files.append(InputFile(path, STANDARD_INPUT_NAME))
        elif path.is_dir():
            files.extend(_list_directory(path))
        else:
            files.append(_describe_file(_check_file(resolve_dataset_path(path, default_split)), path.parent))
    return files


def _check_file(path: Path) -> Path:
    if path.suffix.lower() in BINARY_SUFFIXES and path.exists():
        raise InputError(str(path), None, f"{path.suffix} files are not supported. {BINARY_REMEDY}")
    text_path = path.with_suffix(".txt") if path.suffix == ".ann" and path.exists() else path
    if not text_path.exists():
        raise InputError(str(text_path), None, "the file does not exist. Check the path.")
    return text_path


def _describe_file(path: Path, root: Path) -> InputFile:
    if path.suffix == ".txt" and path.with_suffix(".ann").is_file():
        return InputFile(path, path.relative_to(root).with_suffix("").as_posix(), is_brat_text=True)
    return InputFile(path, path.as_posix())


def _list_directory(directory: Path) -> list[InputFile]:
    paths = sorted(_walk_visible_files(directory))
    if binary_paths := [path for path in paths if path.suffix.lower() in BINARY_SUFFIXES]:
        logger.warning("Skipped %d binary file(s), such as %s. %s", len(binary_paths), binary_paths[0], BINARY_REMEDY)
    brat_suffixes = _BRAT_SUFFIXES if any(path.suffix == ".ann" for path in paths) else ()
    paths = [path for path in paths if path.suffix.lower() not in BINARY_SUFFIXES and path.suffix not in brat_suffixes]
    if not paths:
        raise InputError(str(directory), None, "the directory has no text files. Check the path.")
    return [_describe_file(path, directory) for path in paths]


def _walk_visible_files(directory: Path) -> Iterator[Path]:
    with os.scandir(directory) as entries:
        visible_entries = [entry for entry in entries if not entry.name.startswith((".", "__MACOSX"))]
    for entry in visible_entries:
        if entry.is_dir(follow_symlinks=False):
            yield from _walk_visible_files(Path(entry.path))
        elif entry.is_file():
            yield Path(entry.path)
        else:
            logger.warning("Skipped %s, which is not a regular file. Give its path to read it.", entry.path)
