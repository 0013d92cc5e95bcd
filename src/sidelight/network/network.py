"""The network that maps windows of subwords to tag scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from sidelight.encoder.base import Encoder
from sidelight.encoder.batching import Batch
from sidelight.encoder.hardware import Hardware
from sidelight.encoder.heap import HeapTrimmer
from sidelight.encoder.streams import map_batches
from sidelight.network.crf import ConditionalRandomField
from sidelight.network.pooling import pool_mentions
from sidelight.network.tag_set import TagSet


@dataclass(frozen=True, slots=True)
class Window:
    """One input sequence of the encoder: `[CLS] sentence [SEP] context [SEP] context [SEP]`.

    Attributes:
        subword_ids: [subword]
        flags: [subword, column], indices of embeddings that are added to the input; 0 adds nothing.
        word_positions: [word], the first subword of each word that this window tags.
        mentions: For each context word that repeats a tagged word, the index of that word and its own first subword.
        second_view: Another input for the same tagged words. The scores of the two are averaged.
    """

    subword_ids: np.ndarray
    flags: np.ndarray
    word_positions: np.ndarray
    mentions: Sequence[tuple[int, int]] = ()
    second_view: "Window | None" = None

    @property
    def subword_count(self) -> int:
        return len(self.subword_ids) + (self.second_view.subword_count if self.second_view else 0)


def _collect_mentions(windows: Sequence[Window]) -> np.ndarray:
    """Return [mention, 2]: the `mentions` of `windows`, as indices into their packed words and subwords."""
    mentions, first_word, first_subword = [], 0, 0
    for window in windows:
        mentions += [(first_word + word, first_subword + subword) for word, subword in window.mentions]
        first_word, first_subword = first_word + len(window.word_positions), first_subword + len(window.subword_ids)
    return np.array(mentions, np.int64).reshape(-1, 2)


class Network(nn.Module):
    def __init__(self, encoder: Encoder, tag_set: TagSet, flag_count: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.flag_embeddings = nn.Parameter(torch.zeros(flag_count, encoder.get_word_embeddings().embedding_dim))
        self.head = nn.Linear(encoder.hidden_size, len(tag_set.tags))
        self.crf = ConditionalRandomField(tag_set)
        self._heap_trimmer = HeapTrimmer()

    def compute_emissions(self, windows: Sequence[Window], hardware: Hardware) -> torch.Tensor:
        """Return [word, tag] in fp32 for the words of `windows`, in one forward pass."""
        second_views = [window.second_view for window in windows if window.second_view]
        emissions = self._compute_view_emissions([*windows, *second_views], hardware)
        if not second_views:
            return emissions
        word_counts = [len(window.word_positions) for window in windows]
        rows = np.flatnonzero(np.repeat([window.second_view is not None for window in windows], word_counts))
        row_tensor = torch.from_numpy(rows).to(hardware.device)
        emissions, second_emissions = emissions.split([sum(word_counts), len(rows)])
        return emissions.index_copy(0, row_tensor, (emissions[row_tensor] + second_emissions) / 2)

    def _compute_view_emissions(self, windows: Sequence[Window], hardware: Hardware) -> torch.Tensor:
        self._heap_trimmer.release_free_memory()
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
        mentions = _collect_mentions(windows)
        output_positions = torch.from_numpy(np.concatenate([positions, mentions[:, 1]])).to(hardware.device)
        with hardware.enable_autocast():
            vectors = self.encoder.encode_batch(batch, output_positions, input_offsets=input_offsets)
        emissions = self.head(vectors.float())
        if not len(mentions):
            return emissions
        return pool_mentions(emissions[: len(positions)], emissions[len(positions) :], mentions[:, 0], self.crf.tag_set)

    @torch.inference_mode()
    def predict_emissions(self, windows: Sequence[Window], hardware: Hardware, in_streams: bool = False) -> np.ndarray:
        """Return [word, tag] for any number of windows, in batches of similar length: concurrent with `in_streams`."""

        def predict_batch(group: list[int]) -> np.ndarray:
            return self.compute_emissions([windows[index] for index in group], hardware).cpu().numpy()

        starts = np.cumsum([0, *(len(window.word_positions) for window in windows)])
        emissions = np.empty((starts[-1], self.head.out_features), np.float32)
        lengths = [window.subword_count for window in windows]
        for group, scores in map_batches(predict_batch, lengths, hardware, in_streams and self.encoder.is_packed):
            emissions[np.concatenate([np.arange(starts[index], starts[index + 1]) for index in group])] = scores
        return emissions
