"""A linear layer in int8, and the change of basis that makes its inputs fit 8 bits."""

from dataclasses import dataclass
from functools import reduce
from typing import Self

import torch
from torch import nn

from sidelight.encoder.int8_product import MAX_INTEGER, Int8Matrix, compute_max_magnitudes

BLOCK_SIZE = 16
_HADAMARD_MATRIX = reduce(torch.kron, [torch.tensor([[1.0, 1.0], [1.0, -1.0]])] * 4) / BLOCK_SIZE**0.5


def rotate_rows(rows: torch.Tensor) -> torch.Tensor:
    """Multiply each block of channels by an orthonormal Hadamard matrix, which spreads an outlier over its block."""
    return (rows.reshape(-1, BLOCK_SIZE) @ _HADAMARD_MATRIX).view(rows.shape)


@dataclass(frozen=True)
class InputTransform:
    """The map `rotate_rows(x × factors + offsets)`. It centres each channel and balances it against its weights."""

    factors: torch.Tensor
    offsets: torch.Tensor

    @classmethod
    def from_samples(cls, samples: torch.Tensor, weight: torch.Tensor) -> Self:
        """`samples` [row, input] are typical inputs of the layer with `weight` [output, input]."""
        means = samples.mean(dim=0)
        deviations = (samples - means).square().mean(dim=0).sqrt().clamp(min=1e-2)
        factors = (weight.square().mean(dim=0).sqrt().clamp(min=1e-4) / deviations).sqrt()
        return cls(factors, -means * factors)

    def transform_rows(self, rows: torch.Tensor) -> torch.Tensor:
        return rotate_rows(torch.addcmul(self.offsets, rows, self.factors))

    def fold_into_consumer(self, weight: torch.Tensor, bias: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the weight and bias that give the original outputs from transformed inputs."""
        weight = weight / self.factors
        return rotate_rows(weight), bias - weight @ self.offsets

    def fold_into_producer(self, weight: torch.Tensor, bias: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the weight and bias whose outputs are the transformed outputs of the original ones."""
        return rotate_rows(weight.T * self.factors).T, self.transform_rows(bias)


class Int8Linear(nn.Module):
    """Each row has its own scale, so its output does not depend on the other rows.

    `weight` and `bias` apply to transformed inputs. Without `transform`, the inputs arrive transformed.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, transform: InputTransform | None) -> None:
        super().__init__()
        self._matrix, self._bias, self._transform = Int8Matrix(weight), bias, transform

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        rows = self._transform.transform_rows(rows) if self._transform else rows
        scales = compute_max_magnitudes(rows).div_(MAX_INTEGER)
        outputs = self._matrix.multiply_rows(rows.div_(scales) if self._transform else rows / scales)
        return torch.addcmul(self._bias, outputs, scales, out=outputs).view(*inputs.shape[:-1], outputs.shape[1])
