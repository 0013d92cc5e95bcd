"""Files that appear whole or not at all."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sidelight.errors import SidelightError


def check_output_path(output_path: Path, input_paths: Iterable[str | Path]) -> None:
    """Raise if `output_path` is a directory, has no parent directory, or is one of `input_paths`."""
    if output_path.is_dir():
        raise SidelightError(f"--output {output_path} is a directory. Give a file name.")
    if not output_path.parent.is_dir():
        raise SidelightError(f"--output {output_path}: the directory {output_path.parent} does not exist. Create it.")
    if output_path.exists() and any(Path(path).exists() and output_path.samefile(path) for path in input_paths):
        raise SidelightError(f"--output {output_path} is also an input. Choose another output path.")


def sync_file(path: Path) -> None:
    # Windows flushes only writable handles. Elsewhere `path` may be a hard link to a read-only file.
    with path.open("r+b" if os.name == "nt" else "rb") as stream:
        os.fsync(stream.fileno())


@contextmanager
def replace_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block succeeds and is deleted otherwise."""
    temporary_path = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        yield temporary_path
        sync_file(temporary_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
