"""An output file that appears whole, and whose writing can continue after an interruption."""

import json
import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from sidelight.artifacts.atomic_file import replace_atomically
from sidelight.errors import SidelightError

RESTART_REMEDY = "run without --resume to start again"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Checkpoint:
    """The durable prefix of the output.

    Attributes:
        signature: A value for each input and setting, keyed by the name that an error message uses for it.
        record_count: The number of input records whose output is in the prefix.
        record_digest: The caller's digest of those records.
        byte_count: The length of the prefix.
    """

    signature: Mapping[str, str]
    record_count: int = 0
    record_digest: str = ""
    byte_count: int = 0


class ResumableOutput:
    """A partial file and its checkpoint, in a hidden directory beside the output path."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.directory = path.with_name(f".{path.name}.partial")
        self.checkpoint = Checkpoint({})
        self._data_path = self.directory / "output"
        self._checkpoint_path = self.directory / "checkpoint.json"

    @property
    def has_checkpoint(self) -> bool:
        return self._checkpoint_path.exists()

    def restart_output(self, signature: Mapping[str, str]) -> None:
        """Discard any earlier progress."""
        if self.has_checkpoint:
            logger.warning("Discarding the unfinished job for %s, because --resume was not given.", self.path)
        self._checkpoint_path.unlink(missing_ok=True)
        self._data_path.write_bytes(b"")
        self.checkpoint = Checkpoint(signature)

    def resume_output(self, signature: Mapping[str, str]) -> None:
        """Load the checkpoint, check it against `signature`, and discard the bytes written after it."""
        checkpoint = self._load_checkpoint()
        names = sorted({*signature, *checkpoint.signature})
        if changed_names := [name for name in names if signature.get(name) != checkpoint.signature.get(name)]:
            raise SidelightError(
                f"Cannot resume {self.path}: these changed since the job started: {'; '.join(changed_names)}. "
                f"Restore them, or {RESTART_REMEDY}."
            )
        os.truncate(self._data_path, checkpoint.byte_count)
        self.checkpoint = checkpoint

    def append_records(self, data: bytes, record_count: int, record_digest: str) -> None:
        """Append the output of `record_count` further records, and save a checkpoint once it is on disk."""
        previous = self.checkpoint
        self._append_bytes(data)
        checkpoint = Checkpoint(
            previous.signature, previous.record_count + record_count, record_digest, previous.byte_count + len(data)
        )
        with replace_atomically(self._checkpoint_path) as temporary_path:
            temporary_path.write_text(json.dumps(asdict(checkpoint)), encoding="ascii")
        self.checkpoint = checkpoint

    def publish_output(self, footer: bytes) -> None:
        """Append `footer` and move the file to the output path."""
        self._append_bytes(footer)
        self._data_path.replace(self.path)
        self._checkpoint_path.unlink(missing_ok=True)

    def _append_bytes(self, data: bytes) -> None:
        with self._data_path.open("ab") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())

    def _load_checkpoint(self) -> Checkpoint:
        try:
            checkpoint = Checkpoint(**json.loads(self._checkpoint_path.read_bytes()))
            if self._data_path.stat().st_size >= checkpoint.byte_count:
                return checkpoint
        except (ValueError, TypeError, FileNotFoundError):
            pass
        raise SidelightError(f"Cannot resume {self.path}: {self.directory} is corrupt; {RESTART_REMEDY}.")


@contextmanager
def open_resumable_output(path: Path, signature: Mapping[str, str], resume: bool) -> Iterator[ResumableOutput]:
    """Lock and yield the output. Its directory outlives the block only if it holds a checkpoint."""
    output = ResumableOutput(path)
    output.directory.mkdir(exist_ok=True)
    lock = FileLock(output.directory / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise SidelightError(f"Another process is writing {path}. Wait for it, or choose another --output.") from None
    try:
        if resume and output.has_checkpoint:
            output.resume_output(signature)
        else:
            output.restart_output(signature)
        yield output
    finally:
        is_resumable = output.has_checkpoint
        lock.release()
        if not is_resumable:
            shutil.rmtree(output.directory, ignore_errors=True)
