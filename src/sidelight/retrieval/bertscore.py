"""Exhaustive BERTScore F1, without idf or rescaling, in blocked matrix products."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import normalize

from sidelight.encoder.batching import group_by_length
from sidelight.encoder.hardware import Hardware
from sidelight.retrieval.shard import Arrays


@dataclass(frozen=True)
class _QueryBlock:
    """Queries of similar length, padded by repeating the last subword, which changes no maximum.

    Attributes:
        vectors: [position × query, hidden]
        weights: [position, query], 1 / length at ordinary subwords and 0 at special tokens and padding.
    """

    indices: list[int]
    vectors: torch.Tensor
    weights: torch.Tensor


def compute_f1(precision: torch.Tensor, recall: torch.Tensor) -> torch.Tensor:
    """Sentence encoders can give a negative precision or recall, where the harmonic mean diverges: clamp both at 0."""
    precision, recall = precision.clamp(min=0), recall.clamp(min=0)
    return 2 * precision * recall / (precision + recall).clamp(min=1e-12)


class BertScorer:
    """Scores a fixed set of queries. Special tokens have weight 0 but can be matched."""

    def __init__(self, queries: Sequence[torch.Tensor], special_counts: tuple[int, int], hardware: Hardware) -> None:
        self._prefix_count, self._suffix_count = special_counts
        self._device = hardware.device
        # bf16 similarities have steps of 0.004, which is too coarse to rank passages unless averaged over subwords.
        self._dtype = torch.bfloat16 if hardware.precision == "bf16" and self._device.type == "cpu" else torch.float32
        self._block_size = hardware.subword_budget
        self._query_count = len(queries)
        groups = group_by_length([len(query) for query in queries], self._block_size)
        self._blocks = [self._build_query_block(group, [queries[index] for index in group]) for group in groups]

    def _prepare_vectors(self, vectors: torch.Tensor) -> torch.Tensor:
        return normalize(vectors.to(self._device).float(), dim=-1).to(self._dtype)

    def _compute_weights(self, lengths: torch.Tensor) -> torch.Tensor:
        positions = torch.arange(int(lengths.max()))[:, None]
        is_ordinary = (positions >= self._prefix_count) & (positions < lengths - self._suffix_count)
        return (is_ordinary / is_ordinary.sum(dim=0).clamp(min=1)).to(self._device)

    def _build_query_block(self, indices: list[int], queries: list[torch.Tensor]) -> _QueryBlock:
        positions = torch.arange(len(queries[0]))
        padded = torch.stack([query[positions.clamp(max=len(query) - 1)] for query in queries], dim=1)
        weights = self._compute_weights(torch.tensor([len(query) for query in queries]))
        return _QueryBlock(indices, self._prepare_vectors(padded.flatten(0, 1)), weights)

    def _iterate_passage_blocks(self, part: Arrays) -> Iterator[tuple[list[int], torch.Tensor, torch.Tensor]]:
        """Yield passage indices, vectors [passage × position, hidden] and weights [passage, position, 1]."""
        starts, lengths = part["offsets"][:-1], np.diff(part["offsets"])
        for group in group_by_length(lengths.tolist(), self._block_size):
            rows = starts[group, None] + np.minimum(np.arange(lengths[group[0]]), lengths[group, None] - 1)
            vectors = self._prepare_vectors(torch.from_numpy(part["vectors"][rows.ravel()]))
            yield group, vectors, self._compute_weights(torch.from_numpy(lengths[group])).T[:, :, None]

    @torch.inference_mode()
    def score_passages(self, part: Arrays) -> np.ndarray:
        """Return [query, passage] for the passages whose vectors start at `part["offsets"]` in `part["vectors"]`."""
        query_order = np.argsort([index for block in self._blocks for index in block.indices])
        scores = np.empty((len(part["offsets"]) - 1, self._query_count), np.float32)
        for group, vectors, weights in self._iterate_passage_blocks(part):
            precisions, recalls = [], []
            for block in self._blocks:
                # [passage, passage position, query position, query]: both maxima run over contiguous rows.
                similarities = (vectors @ block.vectors.T).view(*weights.shape[:2], *block.weights.shape)
                precisions.append((similarities.amax(dim=1) * block.weights).sum(dim=1))
                recalls.append((similarities.amax(dim=2) * weights).sum(dim=1))
            scores[group] = compute_f1(torch.cat(precisions, dim=1), torch.cat(recalls, dim=1)).cpu().numpy()
        return scores.T[query_order]
