"""Named arrays in one safetensors file, written atomically and read through a memory map."""

import errno
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError  # type: ignore[attr-defined]
from safetensors.numpy import save_file

from sidelight.artifacts.atomic_file import replace_atomically

_DTYPES = {"I8": "i1", "U8": "u1", "U16": "<u2", "U32": "<u4", "U64": "<u8", "I64": "<i8", "F32": "<f4", "F64": "<f8"}


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with replace_atomically(path) as temporary_path:
        try:
            save_file({name: np.require(array, requirements="C") for name, array in arrays.items()}, temporary_path)
        except SafetensorError as error:
            raise OSError(
                errno.ENOSPC if "code: 28" in str(error) else errno.EIO, f"writing failed: {error}", str(path)
            ) from error


def map_arrays(path: Path) -> dict[str, np.ndarray]:
    """Return read-only views of the file. The safetensors library's own reader copies each array into memory."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    body_start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    header = json.loads(data[8:body_start].tobytes())
    body = data[body_start:]
    return {
        name: body[slice(*entry["data_offsets"])].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
        for name, entry in header.items()
    }
