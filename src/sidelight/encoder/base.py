"""The interface that the packed and the plain encoder share."""

import re
from abc import ABC, abstractmethod

import torch

from sidelight.encoder.batching import Batch


class Encoder(torch.nn.Module, ABC):
    """A transformer that maps subwords to vectors.

    Attributes:
        max_length: The longest sequence, special tokens included.
        has_classifier: Whether the output vectors are a checkpoint's tag scores.
        is_packed: Whether inference on a CPU needs no padding, so that a batch may mix any lengths.
    """

    hidden_size: int
    layer_count: int
    max_length: int
    has_classifier = False
    is_packed = False

    @abstractmethod
    def get_word_embeddings(self) -> torch.nn.Embedding: ...

    def freeze_parameters(self, word_embeddings: bool, layer_count: int) -> None:
        """Train all parameters except the first `layer_count` layers, with the embeddings below them."""
        for name, parameter in self.named_parameters():
            match = re.search(r"\.(\d+)\.", name)
            is_frozen = int(match[1]) < layer_count if match else layer_count > 0 and "embedding" in name
            parameter.requires_grad_(not is_frozen)
        if word_embeddings:
            self.get_word_embeddings().requires_grad_(False)

    @abstractmethod
    def encode_batch(
        self,
        batch: Batch,
        output_positions: torch.Tensor | None = None,
        layer: int | None = None,
        input_offsets: torch.Tensor | None = None,
    ) -> torch.Tensor:
        """Return [output, hidden]: the vectors after `layer` layers (default: all).

        Args:
            output_positions: [output], the packed indices to return (default: all).
            input_offsets: [subword, embedding], added to the word embeddings.
        """
