"""Exact products of 8-bit activations and weights, by torch's x86 kernels."""

from functools import cached_property

import torch

MAX_INTEGER = 127
_ZERO_POINT = 128
# oneDNN is faster than fbgemm on many rows, and slower on few. Their results are bitwise equal.
_MIN_ONEDNN_ROWS = 128


def has_int8_kernels() -> bool:
    has_vector_instructions = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    has_libraries = torch.backends.quantized.engine in ("x86", "fbgemm") and torch.backends.mkldnn.is_available()
    return has_vector_instructions and has_libraries


def compute_max_magnitudes(rows: torch.Tensor) -> torch.Tensor:
    """Return [row, 1], positive. On many rows, two reductions are faster than `abs`, which writes a copy."""
    if len(rows) < _MIN_ONEDNN_ROWS:
        return rows.abs().amax(dim=1, keepdim=True).clamp_(min=1e-12)
    return torch.maximum(rows.amax(dim=1, keepdim=True), rows.amin(dim=1, keepdim=True).neg_()).clamp_(min=1e-12)


class Int8Matrix:
    """A weight matrix [output, input] with one scale for each output. The input size must be even.

    Without VNNI, the kernels add the products of two adjacent inputs in int16. The scales therefore limit the sum of
    two adjacent weights as well as each weight, so that no input can saturate it.
    """

    def __init__(self, weight: torch.Tensor) -> None:
        pair_sums = weight[:, 0::2] + weight[:, 1::2]
        scales = torch.maximum(compute_max_magnitudes(weight), compute_max_magnitudes(pair_sums)) / MAX_INTEGER
        self.integers = (weight / scales).round_().to(torch.int8)
        self.scales = scales.flatten()
        self._zero_points = torch.zeros(len(weight), dtype=torch.int64)

    @cached_property
    def _fbgemm_weight(self) -> torch.ScriptObject:
        quantized = torch._make_per_channel_quantized_tensor(self.integers, self.scales.double(), self._zero_points, 0)
        return torch.ops.quantized.linear_prepack(quantized, None)

    @cached_property
    def _onednn_weight(self) -> torch.Tensor:
        return torch.ops.onednn.qlinear_prepack(self.integers, None)

    def multiply_rows(self, rows: torch.Tensor) -> torch.Tensor:
        """Return [row, output] in fp32 for `rows` [row, input] within ±`MAX_INTEGER`, which are rounded to integers."""
        if len(rows) < _MIN_ONEDNN_ROWS:
            # This kernel adds the zero point before it rounds, which would change values close to a tie.
            return torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(
                rows.round(), 1.0, _ZERO_POINT, self._fbgemm_weight
            )
        storage = torch.quantize_per_tensor(rows, 1.0, _ZERO_POINT, torch.quint8).untyped_storage()
        integers = torch.empty(0, dtype=torch.uint8).set_(storage).view(rows.shape)
        weight = self._onednn_weight, self.scales, self._zero_points
        return torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, _ZERO_POINT, *weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
