"""Conversion of an encoder to int8 by replacement of its linear layers. It needs no user data."""

import copy

import numpy as np
import torch
from torch import nn

from sidelight.encoder.base import Encoder
from sidelight.encoder.batching import Batch
from sidelight.encoder.bert import BertLayer
from sidelight.encoder.hardware import Hardware
from sidelight.encoder.int8_linear import BLOCK_SIZE, InputTransform, Int8Linear
from sidelight.encoder.streams import map_in_streams
from sidelight.encoder.tokenizer import SubwordTokenizer

# Below this size, the conversion of activations costs what the int8 products save.
_MIN_HIDDEN_SIZE = 256
_RANDOM_SEQUENCE_LENGTH = 32

_Samples = dict[nn.Module, torch.Tensor]


def selects_int8(encoder: Encoder, hardware: Hardware) -> bool:
    is_tuned = encoder.is_packed and encoder.hidden_size >= _MIN_HIDDEN_SIZE
    return hardware.int8_mode == "always" or (hardware.int8_mode == "auto" and is_tuned)


def quantize_encoder(encoder: Encoder, tokenizer: SubwordTokenizer) -> Encoder:
    """Return a copy of `encoder` (fp32, on the CPU) with int8 linear layers. Both share the other parameters."""
    samples = _record_inputs(encoder.eval(), create_random_sequences(encoder, tokenizer, count=2, seed=0))
    folded_layers = [
        module
        for module in encoder.modules()
        if isinstance(module, BertLayer)
        and module.output in samples
        and module.config.hidden_size % (module.config.head_count * BLOCK_SIZE) == 0
    ]
    replacements: dict[int, nn.Module] = {}
    for converted in map_in_streams(lambda layer: _convert_attention(layer, samples), folded_layers):
        replacements |= converted
    linears = [linear for linear in samples if id(linear) not in replacements]
    converted_linears = map_in_streams(
        lambda linear: _convert_linear(linear.weight, linear.bias, samples[linear]), linears
    )
    replacements.update(zip(map(id, linears), converted_linears, strict=True))
    return copy.deepcopy(encoder, {id(parameter): parameter for parameter in encoder.parameters()} | replacements)


def create_random_sequences(encoder: Encoder, tokenizer: SubwordTokenizer, count: int, seed: int) -> list[np.ndarray]:
    """The start of a vocabulary holds special and unused tokens, and its second half rare ones."""
    size = encoder.get_word_embeddings().num_embeddings
    length = min(_RANDOM_SEQUENCE_LENGTH, encoder.max_length // 2)
    rows = np.random.default_rng(seed).integers(size // 20, size // 2, (count, length))
    return [np.array([*tokenizer.prefix_ids, *row, *tokenizer.suffix_ids]) for row in rows]


def _record_inputs(encoder: Encoder, sequences: list[np.ndarray]) -> _Samples:
    """Return the inputs [row, input] that each convertible linear layer receives for `sequences`."""

    def record_sequence(sequence: np.ndarray) -> _Samples:
        recorded: _Samples = {}
        observed = copy.deepcopy(encoder, {id(parameter): parameter for parameter in encoder.parameters()})
        for original, module in zip(encoder.modules(), observed.modules(), strict=True):
            if _is_convertible(module):
                module.register_forward_pre_hook(
                    lambda _, inputs, key=original: recorded.update({key: inputs[0].flatten(0, -2)})
                )
        observed.encode_batch(Batch.from_sequences([sequence], torch.device("cpu")))
        return recorded

    records = map_in_streams(record_sequence, sequences)
    return {linear: torch.cat([record[linear] for record in records]) for linear in records[0]}


def _is_convertible(module: nn.Module) -> bool:
    """A classifier has few outputs, and stays in fp32."""
    return (
        isinstance(module, nn.Linear)
        and module.bias is not None
        and module.in_features % BLOCK_SIZE == module.out_features % BLOCK_SIZE == 0
    )


def _convert_linear(weight: torch.Tensor, bias: torch.Tensor, samples: torch.Tensor) -> Int8Linear:
    transform = InputTransform.from_samples(samples, weight)
    return Int8Linear(*transform.fold_into_consumer(weight, bias), transform)


def _convert_attention(layer: BertLayer, samples: _Samples) -> dict[int, nn.Module]:
    """Attention averages each head's values, so their projection can apply the output layer's transform at no cost."""
    projection, output = layer.query_key_value, layer.attention_output
    transform = InputTransform.from_samples(samples[output], output.weight)
    weight, bias, values = projection.weight.clone(), projection.bias.clone(), slice(-output.in_features, None)
    weight[values], bias[values] = transform.fold_into_producer(weight[values], bias[values])
    return {
        id(projection): _convert_linear(weight, bias, samples[projection]),
        id(output): Int8Linear(*transform.fold_into_consumer(output.weight, output.bias), None),
    }
