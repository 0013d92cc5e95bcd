"""The network that maps windows of subwords to tag scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from sidelight.encoder.base import Encoder
from sidelight.encoder.batching import Batch, group_by_length
from sidelight.encoder.hardware import Hardware
from sidelight.network.crf import ConditionalRandomField
from sidelight.network.tag_set import TagSet


@dataclass(frozen=True, slots=True)
class Window:
    """One input sequence of the encoder: `[CLS] sentence [SEP] context [SEP] context [SEP]`.

    Attributes:
        subword_ids: [subword]
        flags: [subword, column], indices of embeddings that are added to the input; 0 adds nothing.
        word_positions: [word], the first subword of each word that this window tags.
    """

    subword_ids: np.ndarray
    flags: np.ndarray
    word_positions: np.ndarray
    links: np.ndarray


class Network(nn.Module):
    def __init__(self, encoder: Encoder, tag_set: TagSet, flag_count: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.flag_embeddings = nn.Parameter(torch.zeros(flag_count, encoder.get_word_embeddings().embedding_dim))
        self.head = nn.Linear(encoder.hidden_size, len(tag_set.tags))
        self.link_head = nn.Parameter(torch.zeros(encoder.hidden_size, len(tag_set.tags)))
        self.flag_head = nn.Parameter(torch.zeros(flag_count, len(tag_set.tags)))
        self.uses_flag_head = False
        self.crf = ConditionalRandomField(tag_set)

    def compute_emissions(self, windows: Sequence[Window], hardware: Hardware) -> torch.Tensor:
        """Return [word, tag] in fp32 for the words of `windows`, in one forward pass."""
        batch = Batch.from_sequences([window.subword_ids for window in windows], hardware.device)
        starts = np.cumsum([0, *(len(window.subword_ids) for window in windows[:-1])])
        positions = np.concatenate(
            [start + window.word_positions for start, window in zip(starts, windows, strict=True)]
        )
        flags = np.concatenate([window.flags for window in windows])
        input_offsets = None
        if flags.any():
            flag_indices = torch.from_numpy(flags).to(hardware.device, torch.int64)
            input_offsets = nn.functional.embedding(flag_indices, self.flag_embeddings, padding_idx=0).sum(dim=1)
        word_starts = np.cumsum([0, *(len(window.word_positions) for window in windows[:-1])])
        links = np.concatenate(
            [w.links + np.array([a, b]) for w, a, b in zip(windows, word_starts, starts, strict=True)]
        )
        all_positions = np.concatenate([positions, links[:, 1]])
        with hardware.enable_autocast():
            vectors = self.encoder.encode_batch(
                batch, torch.from_numpy(all_positions).to(hardware.device), None, input_offsets
            )
        vectors = vectors.float()
        emissions = self.head(vectors[: len(positions)])
        if len(links):
            weights = np.zeros((len(positions), len(links)), np.float32)
            weights[links[:, 0], np.arange(len(links))] = 1 / np.bincount(links[:, 0])[links[:, 0]]
            linked = vectors[len(positions) :]
            weight_tensor = torch.from_numpy(weights).to(hardware.device)
            emissions = emissions * (1 - 0.5 * weight_tensor.sum(1, keepdim=True)) + 0.5 * weight_tensor @ (
                self.head(linked) + linked @ self.link_head
            )
        if self.uses_flag_head and flags.any():
            word_flags = torch.from_numpy(flags[positions]).to(hardware.device, torch.int64)
            emissions = emissions + nn.functional.embedding(word_flags, self.flag_head, padding_idx=0).sum(dim=1)
        return emissions

    @torch.inference_mode()
    def predict_emissions(self, windows: Sequence[Window], hardware: Hardware) -> np.ndarray:
        """Return [word, tag] for any number of windows, computed in batches of similar length."""
        starts = np.cumsum([0, *(len(window.word_positions) for window in windows)])
        emissions = np.empty((starts[-1], self.head.out_features), np.float32)
        for group in group_by_length([len(window.subword_ids) for window in windows], hardware.subword_budget):
            rows = np.concatenate([np.arange(starts[index], starts[index + 1]) for index in group])
            emissions[rows] = self.compute_emissions([windows[index] for index in group], hardware).cpu().numpy()
        return emissions
