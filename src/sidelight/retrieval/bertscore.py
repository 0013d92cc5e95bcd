"""Exhaustive BERTScore F1, without idf or rescaling, in blocked matrix products."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import normalize

from sidelight.encoder.batching import group_by_length
from sidelight.encoder.hardware import Hardware
from sidelight.encoder.int8_product import Int8Matrix, has_int8_kernels
from sidelight.encoder.streams import map_in_streams
from sidelight.retrieval.shard import Arrays

# torch vectorises a maximum over a middle axis only in groups of 32 elements of the last axis.
_CPU_BLOCK_QUERIES = 32

_Product = Callable[[torch.Tensor], torch.Tensor]


@dataclass(frozen=True)
class _QueryBlock:
    """Queries of similar length, padded by repeating the last subword, which changes no maximum.

    Attributes:
        multiply: Maps [row, hidden] to its products with the unit query vectors, [row, position × query].
        weights: [position, query], 1 / length at ordinary subwords and 0 at special tokens and padding.
    """

    indices: list[int]
    multiply: _Product
    weights: torch.Tensor


def compute_f1(precision: torch.Tensor, recall: torch.Tensor) -> torch.Tensor:
    """Sentence encoders can give a negative precision or recall, where the harmonic mean diverges: clamp both at 0."""
    precision, recall = precision.clamp(min=0), recall.clamp(min=0)
    return 2 * precision * recall / (precision + recall).clamp(min=1e-12)


def select_product_dtype(hardware: Hardware) -> torch.dtype:
    """Return the fastest type for products with stored vectors, which have int8 precision in any case."""
    if hardware.device.type != "cpu":
        return torch.float32
    if has_int8_kernels():
        return torch.int8
    return torch.bfloat16 if hardware.precision == "bf16" else torch.float32


def _create_product(vectors: torch.Tensor, dtype: torch.dtype) -> _Product:
    if dtype == torch.int8:
        return Int8Matrix(vectors).multiply_rows
    transposed = vectors.T.to(dtype)
    return lambda rows: rows.to(dtype) @ transposed


class BertScorer:
    """Scores a fixed set of queries. Special tokens have weight 0 but can be matched."""

    def __init__(
        self, queries: Sequence[torch.Tensor], special_counts: tuple[int, int], hardware: Hardware, dtype: torch.dtype
    ) -> None:
        self._prefix_count, self._suffix_count = special_counts
        self._device, self._dtype = hardware.device, dtype
        budget = hardware.subword_budget
        # A product has at most 2 × budget² elements, unless it is one passage against one very long query.
        self._passage_budget = min(budget, 2 * budget**2 // max(map(len, queries)))
        self._query_count = len(queries)
        max_size = _CPU_BLOCK_QUERIES if self._device.type == "cpu" else len(queries)
        groups = group_by_length([len(query) for query in queries], 2 * budget, max_size)
        self._blocks = [self._build_query_block(group, [queries[index] for index in group]) for group in groups]

    def _compute_weights(self, lengths: torch.Tensor) -> torch.Tensor:
        positions = torch.arange(int(lengths.max()))[:, None]
        is_ordinary = (positions >= self._prefix_count) & (positions < lengths - self._suffix_count)
        return (is_ordinary / is_ordinary.sum(dim=0).clamp(min=1)).to(self._device)

    def _build_query_block(self, indices: list[int], queries: list[torch.Tensor]) -> _QueryBlock:
        positions = torch.arange(len(queries[0]))
        padded = torch.stack([query[positions.clamp(max=len(query) - 1)] for query in queries], dim=1)
        vectors = normalize(padded.flatten(0, 1).to(self._device), dim=1)
        weights = self._compute_weights(torch.tensor([len(query) for query in queries]))
        return _QueryBlock(indices, _create_product(vectors, self._dtype), weights)

    def _score_group(self, part: Arrays, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """Return [passage, query], with the queries in block order. The first passage is the longest."""
        rows = starts[:, None] + np.minimum(np.arange(lengths[0]), lengths[:, None] - 1)
        vectors = torch.from_numpy(part["vectors"][rows.ravel()]).to(self._device).float()
        inverse_norms = vectors.norm(dim=1, keepdim=True).clamp_(min=1e-12).reciprocal_()
        weights = self._compute_weights(torch.from_numpy(lengths)).T[:, :, None]
        precisions, recalls = [], []
        for block in self._blocks:
            # [passage, passage position, query position, query]: both maxima run over contiguous rows.
            similarities = block.multiply(vectors).mul_(inverse_norms).view(*rows.shape, *block.weights.shape)
            precisions.append((similarities.amax(dim=1) * block.weights).sum(dim=1))
            recalls.append((similarities.amax(dim=2) * weights).sum(dim=1))
        return compute_f1(torch.cat(precisions, dim=1), torch.cat(recalls, dim=1)).cpu().numpy()

    def score_passages(self, part: Arrays) -> np.ndarray:
        """Return [query, passage] for the passages whose vectors start at `part["offsets"]` in `part["vectors"]`."""
        query_order = np.argsort([index for block in self._blocks for index in block.indices])
        starts, lengths = part["offsets"][:-1], np.diff(part["offsets"])
        scores = np.empty((len(starts), self._query_count), np.float32)

        def score_group(group: list[int]) -> None:
            scores[group] = self._score_group(part, starts[group], lengths[group])

        map_in_streams(score_group, list(group_by_length(lengths.tolist(), self._passage_budget)), self._device)
        return scores.T[query_order]
