"""Packed batches: the subwords of several sequences on one axis, without padding."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Self

import numpy as np
import torch

_MIN_STREAM_SUBWORDS, _MAX_STREAM_SUBWORDS = 64, 512
_CALL_OVERHEAD_PAIRS = 1400  # On a CPU, one more attention call costs as much as this many pairs of subwords.


@dataclass(frozen=True)
class Batch:
    """Packed sequences, and the indices that convert to and from the padded layout that attention needs.

    Attributes:
        subword_ids: [subword]
        positions: [subword], the index of each subword in its sequence.
        mask: [sequence, length], False at padding.
        padded_to_packed: [sequence × length], the packed index of each padded element.
        packed_to_padded: [subword], the index of each subword in the flattened padded layout.
        run_shapes: The count and the length of the sequences in each run of consecutive sequences of equal length.
    """

    subword_ids: torch.Tensor
    positions: torch.Tensor
    mask: torch.Tensor
    padded_to_packed: torch.Tensor
    packed_to_padded: torch.Tensor
    run_shapes: list[tuple[int, int]]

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
        subword_ids, positions, is_subword, to_packed, to_padded = (
            torch.from_numpy(item).to(device) for item in arrays
        )
        run_shapes = [(len(list(run)), length) for length, run in groupby(lengths.tolist())]
        return cls(subword_ids, positions, is_subword, to_packed, to_padded, run_shapes)

    @property
    def is_padded_attention_cheaper(self) -> bool:
        """Whether one padded call costs less in CPU training than one call for each run."""
        run_cost = sum(count * length**2 + _CALL_OVERHEAD_PAIRS for count, length in self.run_shapes)
        return self.mask.numel() * self.mask.shape[1] < run_cost

    def split_runs(self, rows: torch.Tensor) -> list[torch.Tensor]:
        """Convert [subword, feature] to one view [sequence, length, feature] for each run, without padding."""
        runs = rows.split([count * length for count, length in self.run_shapes])
        return [run.view(*shape, -1) for run, shape in zip(runs, self.run_shapes, strict=True)]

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


def group_for_streams(lengths: Sequence[int], stream_count: int) -> list[list[int]]:
    """Return indices, longest first, in groups of equal total length, as many for each stream. Padding is not counted.

    A short input is one group, because streams with few rows would each read all weights for little work.
    """
    order = np.argsort(np.negative(lengths), kind="stable")
    ends = np.cumsum(np.asarray(lengths)[order])
    total = int(ends[-1]) if len(ends) else 0
    group_count = math.ceil(total / (_MAX_STREAM_SUBWORDS * stream_count)) * stream_count
    group_count = max(1, min(group_count, total // _MIN_STREAM_SUBWORDS))
    bounds = np.searchsorted(ends, np.linspace(0, total, group_count + 1), side="right")
    return [order[start:end].tolist() for start, end in pairwise(bounds) if start < end]
