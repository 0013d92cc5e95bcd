"""File checksums. A process reads an unchanged file once."""

import hashlib
import time
from functools import lru_cache
from pathlib import Path

import xxhash

# The coarsest timestamp resolution, that of FAT. A younger file could change again without a new timestamp.
_MIN_CACHED_AGE_NANOSECONDS = 2 * 10**9


def get_file_stamp(path: Path) -> list[int]:
    """Return the size and the modification time in nanoseconds."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def compute_file_checksum(path: Path) -> str:
    status = path.stat()
    if time.time_ns() - status.st_mtime_ns < _MIN_CACHED_AGE_NANOSECONDS:
        return _hash_file(path)
    return _hash_file_version(path, (status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=2**14)
def _hash_file_version(path: Path, version: tuple[int, ...]) -> str:
    return _hash_file(path)


def _hash_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()  # type: ignore[arg-type]
