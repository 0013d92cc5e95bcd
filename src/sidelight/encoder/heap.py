"""A bound on the memory that glibc's allocator keeps after tensors are freed.

Packed batches differ in size, so they fragment the heap: without trimming, a long run holds several gigabytes that
are free. Other C libraries have no `malloc_trim`, and there this module does nothing.
"""

import ctypes
import mmap
import sys
from pathlib import Path

import numpy as np

_MAX_GROWTH_BYTES = 1_500_000_000
_MAX_MMAP_THRESHOLD_BYTES = 31 * 2**20
_STATM_PATH = Path("/proc/self/statm")
_IS_LINUX = sys.platform == "linux" and _STATM_PATH.exists()
_trim_heap = getattr(ctypes.CDLL(None), "malloc_trim", None) if _IS_LINUX else None


class HeapTrimmer:
    def __init__(self) -> None:
        self._baseline_bytes = 0

    def release_free_memory(self) -> None:
        """Return free pages to the system if the process has grown by `_MAX_GROWTH_BYTES` since the last time."""
        if _trim_heap and _measure_private_bytes() > self._baseline_bytes + _MAX_GROWTH_BYTES:
            _trim_heap(0)
            self._baseline_bytes = _measure_private_bytes()


def raise_mmap_threshold() -> None:
    """Make glibc reuse freed activations, where it would return them to the system and fault their pages in again.

    Freeing a mapped block raises its mapping threshold to that size, and its trimming threshold to twice that.
    """
    np.empty(_MAX_MMAP_THRESHOLD_BYTES, np.uint8)


def _measure_private_bytes() -> int:
    _, resident_pages, shared_pages, *_ = map(int, _STATM_PATH.read_text().split())
    return (resident_pages - shared_pages) * mmap.PAGESIZE
