import numpy as np
import pytest
from safetensors.numpy import load_file

from sidelight.artifacts.array_file import map_arrays, write_arrays


@pytest.mark.parametrize("read_arrays", [load_file, map_arrays])
def test_written_arrays_are_read_back_by_both_readers(tmp_path, read_arrays):
    arrays = {
        "bytes": np.array([1, 2, 3], np.uint8),
        "empty": np.zeros((0, 2), np.uint32),
        "scalar": np.array(2.5, np.float32),
        "transposed": np.arange(6, dtype=np.int64).reshape(2, 3).T,
    }
    write_arrays(tmp_path / "arrays.safetensors", arrays)
    actual = read_arrays(tmp_path / "arrays.safetensors")
    for name, expected in arrays.items():
        np.testing.assert_array_equal(actual[name], expected, strict=True)
        assert actual[name].flags.aligned
