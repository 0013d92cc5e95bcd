"""The key file: the only output that holds the removed text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sidelight.artifacts.atomic_file import replace_atomically
from sidelight.errors import SidelightError
from sidelight.formats.records import serialise_record
from sidelight.redaction.redactor import Redaction

OWNER_ONLY_MODE = 0o600


def check_key_path(path: Path, other_paths: Sequence[Path]) -> None:
    """Raise unless `path` can be created, and is none of `other_paths`, which are the inputs and the output."""
    if str(path) == "-" or (path.exists() and (not path.is_file() or path.stat().st_size)):
        raise SidelightError(f"--key-file {path} is not a new file. A key is never overwritten; choose another path.")
    if not path.parent.is_dir():
        raise SidelightError(f"--key-file {path}: the directory {path.parent} does not exist. Create it.")
    if any(path.resolve().is_relative_to(other.resolve()) for other in other_paths):
        raise SidelightError(f"--key-file {path} is also the output or an input, or is inside one. Choose another.")


def build_key_record(redaction: Redaction) -> dict[str, Any]:
    """`start` and `end` are offsets into the redacted text."""
    document, original = redaction.document, redaction.original
    replacements = [
        {"start": entity.start, "end": entity.end, "placeholder": entity.text, "text": item.text, "label": item.label}
        for entity, item in zip(document.entities, redaction.removed, strict=True)
    ]
    record: dict[str, Any] = {
        "id": document.id,
        "source": original.source,
        "line": original.line,
        "replacements": replacements,
    }
    if original.id != document.id:
        record["original_id"] = original.id
    if original.fields != document.fields:
        record["original_fields"] = dict(original.fields)
    return record


@contextmanager
def open_key_file(path: Path | None) -> Iterator[Callable[[Redaction], object]]:
    """Yield a function that records a redaction. The file appears when the block succeeds, readable by its owner."""
    if path is None:
        yield lambda redaction: None
        return
    with replace_atomically(path) as temporary_path:
        temporary_path.touch(OWNER_ONLY_MODE, exist_ok=False)
        with temporary_path.open("w", encoding="utf-8", newline="") as stream:
            yield lambda redaction: stream.write(serialise_record(build_key_record(redaction)) + "\n")
