"""The BERT architecture on packed sequences. It serves BERT, RoBERTa, XLM-R and DistilBERT weights."""

import torch
from torch import nn
from torch.nn import functional

from sidelight.encoder.base import Encoder
from sidelight.encoder.batching import Batch
from sidelight.encoder.bert_config import BertConfig

_RANDOM_RANGE = 2**16


def apply_dropout(values: torch.Tensor, probability: float) -> torch.Tensor:
    """On a CPU, take four 16-bit samples from each 64-bit random number: torch's sampler is several times slower."""
    if not probability:
        return values
    if values.device.type != "cpu":
        return functional.dropout(values, probability)
    random_words = torch.empty((values.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    samples = random_words.view(torch.int16)[: values.numel()].view(values.shape)
    is_kept = samples.numpy() >= round((probability - 0.5) * _RANDOM_RANGE)
    return values * torch.from_numpy(is_kept.view("u1")).to(values.dtype).mul_(1 / (1 - probability))


class _UninitializedLinear(nn.Linear):
    def reset_parameters(self) -> None:
        """Weights are always loaded, and their random initialisation on the meta device imports sympy."""


class BertLayer(nn.Module):
    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.config = config
        self.query_key_value = _UninitializedLinear(config.hidden_size, 3 * config.hidden_size)
        self.attention_output = _UninitializedLinear(config.hidden_size, config.hidden_size)
        self.attention_norm = nn.LayerNorm(config.hidden_size, config.layer_norm_epsilon)
        self.intermediate = _UninitializedLinear(config.hidden_size, config.intermediate_size)
        self.output = _UninitializedLinear(config.intermediate_size, config.hidden_size)
        self.output_norm = nn.LayerNorm(config.hidden_size, config.layer_norm_epsilon)

    def forward(self, hidden: torch.Tensor, batch: Batch, output_positions: torch.Tensor | None) -> torch.Tensor:
        """Map [subword, hidden] to [output, hidden]. Steps after attention run only at `output_positions`."""
        dropout = self.config.hidden_dropout if self.training else 0.0
        attended = self._attend_sequences(self.query_key_value(hidden), batch, output_positions)
        if output_positions is not None:
            hidden = hidden.index_select(0, output_positions)
        hidden = self.attention_norm(hidden + apply_dropout(self.attention_output(attended), dropout))
        output = self.output(functional.gelu(self.intermediate(hidden)))
        return self.output_norm(hidden + apply_dropout(output, dropout))

    def _attend_sequences(self, rows: torch.Tensor, batch: Batch, positions: torch.Tensor | None) -> torch.Tensor:
        """Inference on a CPU never pads, so that a sequence's result does not depend on the others."""
        if rows.device.type != "cpu" or (self.training and batch.is_padded_attention_cheaper):
            padded = self._compute_attention(batch.pad_rows(rows), batch.mask[:, None, None])
            return batch.pack_rows(padded, positions)
        attended = torch.cat([self._compute_attention(run, None).flatten(0, 1) for run in batch.split_runs(rows)])
        return attended if positions is None else attended.index_select(0, positions)

    def _compute_attention(self, projections: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
        """Map [sequence, length, 3 × hidden] to [sequence, length, hidden]."""
        projections = projections.unflatten(2, (3, self.config.head_count, -1))
        query, key, value = (projection.transpose(1, 2) for projection in projections.unbind(2))
        dropout = self.config.attention_dropout if self.training else 0.0
        attended = functional.scaled_dot_product_attention(query, key, value, mask, dropout)
        return attended.transpose(1, 2).flatten(2)


class BertEncoder(Encoder):
    is_packed = True

    def __init__(self, config: BertConfig) -> None:
        super().__init__()
        self.config = config
        self.hidden_size = config.hidden_size
        self.layer_count = config.layer_count
        self.max_length = config.max_length
        # from_pretrained skips the random initialisation, which imports torch._dynamo on the meta device.
        self.word_embeddings = nn.Embedding.from_pretrained(torch.empty(config.vocabulary_size, config.hidden_size))
        self.position_embeddings = nn.Parameter(torch.empty(config.max_length, config.hidden_size))
        self.embedding_norm = nn.LayerNorm(config.hidden_size, config.layer_norm_epsilon)
        self.layers = nn.ModuleList(BertLayer(config) for _ in range(config.layer_count))

    def get_word_embeddings(self) -> nn.Embedding:
        return self.word_embeddings

    def encode_batch(
        self,
        batch: Batch,
        output_positions: torch.Tensor | None = None,
        layer: int | None = None,
        input_offsets: torch.Tensor | None = None,
    ) -> torch.Tensor:
        hidden = self.word_embeddings(batch.subword_ids) + functional.embedding(
            batch.positions, self.position_embeddings
        )
        if input_offsets is not None:
            hidden = hidden + input_offsets
        hidden = apply_dropout(self.embedding_norm(hidden), self.config.hidden_dropout if self.training else 0.0)
        *first_layers, last_layer = self.layers[:layer]
        for module in first_layers:
            hidden = module(hidden, batch, None)
        return last_layer(hidden, batch, output_positions)
