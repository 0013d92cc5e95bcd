"""Named arrays in one safetensors file, written atomically and read through a memory map.

The safetensors library copies every array into memory, both to write and to read it, which a large checkpoint or
index cannot afford.
"""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sidelight.artifacts.atomic_file import replace_atomically

_DTYPES = {"BOOL": "?", "I8": "i1", "U8": "u1", "I32": "<i4", "U32": "<u4", "I64": "<i8", "U64": "<u8", "F32": "<f4"}
_DTYPE_NAMES = {np.dtype(code): name for name, code in _DTYPES.items()}
_LENGTH_BYTES = 8


@dataclass(frozen=True)
class ChunkedArray:
    """An array that is never in memory as a whole. `chunks` yields consecutive parts along its first axis."""

    dtype: np.dtype
    shape: tuple[int, ...]
    chunks: Iterable[np.ndarray]


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray | ChunkedArray]) -> None:
    """Wider types come first, so that each array is aligned."""
    names = sorted(arrays, key=lambda name: (-arrays[name].dtype.itemsize, name))
    header, end = {}, 0
    for name in names:
        array = arrays[name]
        start, end = end, end + math.prod(array.shape) * array.dtype.itemsize
        header[name] = {"dtype": _DTYPE_NAMES[array.dtype], "shape": array.shape, "data_offsets": [start, end]}
    header_bytes = json.dumps(header).encode()
    header_bytes += b" " * (-len(header_bytes) % _LENGTH_BYTES)
    with replace_atomically(path) as temporary_path, temporary_path.open("wb") as stream:
        stream.write(len(header_bytes).to_bytes(_LENGTH_BYTES, "little") + header_bytes)
        for name in names:
            array = arrays[name]
            for chunk in array.chunks if isinstance(array, ChunkedArray) else [array]:
                stream.write(chunk.astype(array.dtype, copy=False).ravel().data)


def map_arrays(path: Path) -> dict[str, np.ndarray]:
    """Return read-only views of the file."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    body_start = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES].tobytes(), "little")
    header = json.loads(data[_LENGTH_BYTES:body_start].tobytes())
    body = data[body_start:]
    return {
        name: body[slice(*entry["data_offsets"])].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in header.items()
    }
