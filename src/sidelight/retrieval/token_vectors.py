"""The subword vectors that BERTScore compares, and their int8 cache."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import torch
from scipy.fft import dct

from sidelight.artifacts.array_file import map_arrays, write_arrays
from sidelight.artifacts.job import check_disk_space
from sidelight.artifacts.manifest import compute_json_checksum, link_files
from sidelight.encoder.base import Encoder
from sidelight.encoder.batching import Batch
from sidelight.encoder.checkpoint import compute_checkpoint_checksum, get_public_name, read_config, resolve_checkpoint
from sidelight.encoder.hardware import Hardware
from sidelight.encoder.loading import create_encoder, load_pretrained_encoder, load_stored_weights, store_module
from sidelight.encoder.quantization import quantize_encoder, selects_int8
from sidelight.encoder.streams import map_batches
from sidelight.encoder.tokenizer import load_tokenizer
from sidelight.errors import SidelightError
from sidelight.progress import track_progress
from sidelight.retrieval.corpus import Corpus
from sidelight.retrieval.shard import Arrays

_PART_PASSAGES = 4096
_MIN_BULK_PASSAGES = 1000
_CHARACTERS_PER_SUBWORD = 4
# The layers that bert-score found best. Other encoders use their last layer.
_BEST_LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
    "distilroberta-base": 5,
    "bert-base-uncased": 9,
    "bert-base-multilingual-cased": 9,
    "distilbert-base-uncased": 5,
}


@dataclass(frozen=True)
class VectorSource:
    """The encoder and layer of a set of vectors. `fingerprint` covers the encoder's files and the layer."""

    name: str
    layer: int
    fingerprint: str


class TokenEncoder:
    def __init__(self, encoder: Encoder, source: VectorSource, directory: Path, hardware: Hardware) -> None:
        self.source = source
        self.tokenizer = load_tokenizer(directory)
        self.hardware = hardware
        self._encoder = encoder
        self._directory = directory

    @classmethod
    def from_checkpoint(cls, name: str, layer: int | None, hardware: Hardware, allow_pickle: bool = False) -> Self:
        directory = resolve_checkpoint(name, allow_pickle)
        encoder = load_pretrained_encoder(directory)
        if layer is None:
            layer = _BEST_LAYERS.get(name.partition("@")[0].rpartition("/")[2], encoder.layer_count)
        if not 1 <= layer <= encoder.layer_count:
            raise SidelightError(f"--layer {layer} is out of range. {name} has layers 1 to {encoder.layer_count}.")
        source = VectorSource(
            get_public_name(name), layer, compute_json_checksum([compute_checkpoint_checksum(directory), layer])
        )
        return cls(encoder, source, directory, hardware)

    @classmethod
    def load(cls, parent_directory: Path, source: VectorSource, hardware: Hardware) -> Self:
        directory = parent_directory / f"encoder-{source.fingerprint}"
        encoder = create_encoder(read_config(directory))
        load_stored_weights(encoder, directory)
        return cls(encoder, source, directory, hardware)

    def save(self, parent_directory: Path) -> Path:
        """Store the encoder in fp32. Call this before the first encoding, which may lower its precision."""
        directory = parent_directory / f"encoder-{self.source.fingerprint}"
        if self._directory.name == directory.name:
            link_files(self._directory, directory)
        elif not (directory / "config.json").exists():
            store_module(self._encoder, self._directory, directory)
        self._directory = directory
        return directory

    @cached_property
    def _prepared_encoder(self) -> Encoder:
        self.hardware.prepare_for_inference(self._encoder)
        return self._encoder

    @cached_property
    def _int8_encoder(self) -> Encoder:
        return quantize_encoder(self._prepared_encoder, self.tokenizer)

    def _select_encoder(self, is_bulk: bool) -> Encoder:
        """No fallback corrects these vectors, so `auto` uses int8 only for bulk work, and only in place of fp32."""
        is_allowed = self.hardware.int8_mode == "always" or (is_bulk and self.hardware.precision == "fp32")
        uses_int8 = is_allowed and selects_int8(self._encoder, self.hardware)
        return self._int8_encoder if uses_int8 else self._prepared_encoder

    @torch.inference_mode()
    def encode_texts(self, texts: Sequence[str], is_bulk: bool = False) -> list[torch.Tensor]:
        """Return [subword, hidden] for each text, special tokens included. A long text is encoded in pieces."""
        prefix, suffix = self.tokenizer.prefix_ids, self.tokenizer.suffix_ids
        capacity = self._encoder.max_length - len(prefix) - len(suffix)
        sequences: list[np.ndarray] = []
        piece_ranges = []
        for ids in self.tokenizer.encode_texts([text.strip() for text in texts]):
            pieces = [ids[start : start + capacity] for start in range(0, len(ids) or 1, capacity)]
            piece_ranges.append(range(len(sequences), len(sequences) + len(pieces)))
            sequences += [np.array(prefix + piece + suffix or [0]) for piece in pieces]
        outputs = self._encode_sequences(sequences, self._select_encoder(is_bulk))
        return [self._join_pieces([outputs[index] for index in indices]) for indices in piece_ranges]

    def _encode_sequences(self, sequences: list[np.ndarray], encoder: Encoder) -> dict[int, torch.Tensor]:
        lengths = [len(sequence) for sequence in sequences]

        def encode_group(group: list[int]) -> torch.Tensor:
            batch = Batch.from_sequences([sequences[index] for index in group], self.hardware.device)
            with self.hardware.enable_autocast():
                vectors = encoder.encode_batch(batch, layer=self.source.layer).float().cpu()
            # An orthogonal transform keeps every cosine, and spreads the outlier channels that int8 would round badly.
            return torch.from_numpy(dct(vectors.numpy(), norm="ortho"))

        outputs: dict[int, torch.Tensor] = {}
        for group, vectors in map_batches(encode_group, lengths, self.hardware, encoder.is_packed):
            outputs.update(zip(group, vectors.split([lengths[index] for index in group]), strict=True))
        return outputs

    def _join_pieces(self, pieces: list[torch.Tensor]) -> torch.Tensor:
        if len(pieces) == 1:
            return pieces[0]
        prefix_length, suffix_length = len(self.tokenizer.prefix_ids), len(self.tokenizer.suffix_ids)
        bodies = [piece[prefix_length : len(piece) - suffix_length] for piece in pieces]
        return torch.cat([pieces[0][:prefix_length], *bodies, pieces[-1][len(pieces[-1]) - suffix_length :]])

    def encode_corpus(self, corpus: Corpus, directory: Path | None = None) -> dict[str, Arrays]:
        """Return the vector parts of `corpus` by file name, in passage order. With `directory`, store them in it.

        A part that is stored in `directory` or beside its shard is reused.
        """
        parts = {}
        with track_progress("Encoding the corpus", len(corpus)) as advance_progress:
            for shard in corpus.shards:
                for start in range(0, len(shard), _PART_PASSAGES):
                    name = f"vectors-{self.source.fingerprint}-{shard.name}-{start}.safetensors"
                    indices = range(start, min(start + _PART_PASSAGES, len(shard)))
                    directories = [path for path in (directory, shard.path and shard.path.parent) if path]
                    stored_path = next((path / name for path in directories if (path / name).exists()), None)
                    if stored_path is None and directory is not None:
                        remaining_bytes = len(shard.arrays["text"]) - int(shard.arrays["text_offsets"][start])
                        check_disk_space(
                            directory, remaining_bytes // _CHARACTERS_PER_SUBWORD * self._encoder.hidden_size
                        )
                    if stored_path is None:
                        texts = [shard.get_text(index) for index in indices]
                        parts[name] = quantize_vectors(self.encode_texts(texts, len(shard) >= _MIN_BULK_PASSAGES))
                        if directory is not None:
                            write_arrays(stored_path := directory / name, parts[name])
                    if stored_path is not None:
                        if directory is not None:
                            link_files(stored_path, directory / name)
                        parts[name] = map_arrays(stored_path)
                    advance_progress(len(indices))
        return parts


def quantize_vectors(vectors: Sequence[torch.Tensor]) -> Arrays:
    """Scale each vector to the int8 range. Only its direction matters, so the scale is not stored."""
    rows = torch.cat(list(vectors))
    rows *= 127 / rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-12)
    return {"vectors": rows.round_().to(torch.int8).numpy(), "offsets": np.cumsum([0, *map(len, vectors)])}
