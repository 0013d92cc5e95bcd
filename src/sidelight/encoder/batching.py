"""Packed batches: the subwords of several sequences on one axis, without padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch


@dataclass(frozen=True)
class Batch:
    """Packed sequences, and the indices that convert to and from the padded layout that attention needs.

    Attributes:
        subword_ids: [subword]
        positions: [subword], the index of each subword in its sequence.
        mask: [sequence, length], False at padding.
        padded_to_packed: [sequence × length], the packed index of each padded element.
        packed_to_padded: [subword], the index of each subword in the flattened padded layout.
    """

    subword_ids: torch.Tensor
    positions: torch.Tensor
    mask: torch.Tensor
    padded_to_packed: torch.Tensor
    packed_to_padded: torch.Tensor

    @classmethod
    def from_sequences(cls, sequences: Sequence[np.ndarray], device: torch.device) -> Self:
        lengths = np.array([len(sequence) for sequence in sequences])
        mask = np.arange(lengths.max()) < lengths[:, None]
        packed_to_padded = np.flatnonzero(mask)
        arrays = (
            np.concatenate(sequences).astype(np.int64),
            packed_to_padded % mask.shape[1],
            mask,
            np.cumsum(mask) - 1,
            packed_to_padded,
        )
        return cls(*(torch.from_numpy(array).to(device) for array in arrays))

    def pad_rows(self, rows: torch.Tensor) -> torch.Tensor:
        """Convert [subword, ...] to [sequence, length, ...]. Padding repeats the sequence's last row."""
        if len(rows) != self.mask.numel():
            rows = rows.index_select(0, self.padded_to_packed)
        return rows.view(*self.mask.shape, *rows.shape[1:])

    def pack_rows(self, padded: torch.Tensor, positions: torch.Tensor | None = None) -> torch.Tensor:
        """Convert [sequence, length, feature] to [subword, feature], or only the packed `positions` of it."""
        rows = padded.flatten(0, 1)
        if positions is not None:
            return rows.index_select(0, self.packed_to_padded[positions])
        return rows if len(rows) == len(self.subword_ids) else rows.index_select(0, self.packed_to_padded)


def group_by_length(lengths: Sequence[int], subword_budget: int, max_size: int | None = None) -> Iterator[list[int]]:
    """Yield indices in groups of similar length, longest first; a padded group holds at most `subword_budget`."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, min(subword_budget // lengths[order[start]], max_size or len(order)))
        yield order[start : start + size]
        start += size
