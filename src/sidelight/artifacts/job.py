"""Exclusive, resumable writing of an artifact directory.

A job adds files beside those of the published artifact, which stays usable until the manifest is replaced.
"""

import errno
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sidelight.artifacts.checksums import compute_file_checksum
from sidelight.artifacts.manifest import MANIFEST_NAME, compute_json_checksum, get_artifact_kind, read_json, write_json
from sidelight.errors import SidelightError

CHECKPOINT_NAME = "checkpoint"
LOCK_NAME = ".sidelight.lock"
_JOB_NAME = "job.json"
_OWNED_NAME = re.compile(r"\.?(model|shard|vectors|encoder)-[0-9a-f]{16}.*|\..*\.[0-9a-f]{8}\.tmp")


def check_job_directory(directory: Path, kind: str, *, resume: bool, overwrite: bool) -> None:
    """Raise unless a job with these options may write a `kind` artifact to `directory`."""
    if not directory.exists():
        return
    if not directory.is_dir():
        raise SidelightError(f"--output {directory} is a file. Give a directory.")
    job_path = directory / CHECKPOINT_NAME / _JOB_NAME
    unfinished_kind = read_json(job_path).get("kind") if job_path.exists() else None
    finished_kind = get_artifact_kind(directory)
    is_ours = (finished_kind or unfinished_kind) == kind or (
        not (finished_kind or unfinished_kind) and _has_only_job_files(directory)
    )
    if not is_ours:
        raise SidelightError(
            f"--output {directory} is not empty and is not a Sidelight {kind}. Choose a new directory."
        )
    if unfinished_kind and not (resume or overwrite):
        raise SidelightError(
            f"{directory} holds an unfinished {kind}. Add --resume to continue, or --overwrite to restart."
        )
    if finished_kind and not (overwrite or unfinished_kind):
        raise SidelightError(
            f"{directory} already holds a finished {kind}. Choose another --output, or add --overwrite."
        )


def check_outside_inputs(directory: Path, input_paths: Iterable[Path]) -> None:
    for path in input_paths:
        if directory.resolve().is_relative_to(path.resolve()):
            raise SidelightError(f"--output {directory} is the input {path} or is inside it. Choose another directory.")


def _has_only_job_files(directory: Path) -> bool:
    names = {path.name for path in directory.iterdir()}
    return not names or (LOCK_NAME in names and names <= {LOCK_NAME, CHECKPOINT_NAME})


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    lock = FileLock(directory / LOCK_NAME, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise SidelightError(
            f"Another process is writing {directory}. Wait for it, or choose another --output."
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def run_job(directory: Path, kind: str, inputs: dict[str, Any], *, resume: bool, overwrite: bool) -> Iterator[Path]:
    """Lock `directory` and yield a checkpoint directory, which is deleted when the block succeeds.

    Args:
        inputs: The data checksums and settings, as JSON values. `resume` requires the same values as the first run.
    """
    if not (directory / LOCK_NAME).exists():
        check_job_directory(directory, kind, resume=resume, overwrite=overwrite)
    directory.mkdir(parents=True, exist_ok=True)
    with lock_directory(directory):
        check_job_directory(directory, kind, resume=resume, overwrite=overwrite)
        checkpoint_directory = directory / CHECKPOINT_NAME
        job_path = checkpoint_directory / _JOB_NAME
        is_resumed = resume and job_path.exists()
        if is_resumed:
            _check_inputs(directory, read_json(job_path)["inputs"], inputs)
        else:
            _delete_path(checkpoint_directory)
            checkpoint_directory.mkdir()
            write_json(job_path, {"kind": kind, "inputs": inputs})
        try:
            yield checkpoint_directory
        except SidelightError:
            if not is_resumed:  # The user must change the input, so this job could never be resumed.
                _delete_job_files(directory)
            raise
        _delete_job_files(directory)


def has_unfinished_job(directory: Path) -> bool:
    return (directory / CHECKPOINT_NAME / _JOB_NAME).exists()


def read_job_inputs(directory: Path) -> dict[str, Any] | None:
    """Return the `inputs` of the unfinished job in `directory`, if there is one."""
    return read_json(directory / CHECKPOINT_NAME / _JOB_NAME)["inputs"] if has_unfinished_job(directory) else None


def is_job_finished(directory: Path, inputs: dict[str, Any]) -> bool:
    """Return whether the published artifact has `job_checksum` of these `inputs`, and no later job has started."""
    if get_artifact_kind(directory) is None or has_unfinished_job(directory):
        return False
    return read_json(directory / MANIFEST_NAME).get("content", {}).get("job_checksum") == compute_json_checksum(inputs)


def _check_inputs(directory: Path, stored_inputs: dict[str, Any], inputs: dict[str, Any]) -> None:
    if changed_names := [name for name, value in inputs.items() if stored_inputs.get(name) != value]:
        raise SidelightError(
            f"Cannot resume {directory}: {', '.join(changed_names)} changed since the interrupted run. "
            "Repeat the original data and settings, or replace --resume by --overwrite."
        )


def _delete_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _delete_job_files(directory: Path) -> None:
    """Delete the checkpoint, and the files of this package that the manifest does not list."""
    published_files = read_json(directory / MANIFEST_NAME)["files"] if get_artifact_kind(directory) else []
    published_names = {name.split("/")[0] for name in published_files}
    for path in directory.iterdir():
        if _OWNED_NAME.fullmatch(path.name) and path.name not in published_names:
            _delete_path(path)
    (directory / CHECKPOINT_NAME / _JOB_NAME).unlink()
    _delete_path(directory / CHECKPOINT_NAME)


def delete_damaged_files(directory: Path) -> None:
    """Delete each published file or subdirectory that fails its checksums, so that a job does not reuse it by name."""
    checksums = read_json(directory / MANIFEST_NAME).get("files", {}) if get_artifact_kind(directory) else {}
    owned_names = {path.name for path in directory.iterdir() if _OWNED_NAME.fullmatch(path.name)}
    for name, checksum in checksums.items():
        path, top_name = directory / name, name.split("/")[0]
        if top_name in owned_names and not (path.is_file() and compute_file_checksum(path) == checksum):
            _delete_path(directory / top_name)


def check_disk_space(directory: Path, byte_count: int) -> None:
    free_byte_count = shutil.disk_usage(directory).free
    if free_byte_count < byte_count:
        message = f"about {byte_count / 1e6:,.0f} MB are needed, and {free_byte_count / 1e6:,.0f} MB are free"
        raise OSError(errno.ENOSPC, message, str(directory))
