"""Translation of Hugging Face configurations and weight names to those of `BertEncoder`."""

from dataclasses import dataclass
from typing import Any

import torch

_MODEL_TYPES = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert")
_BERT_NAMES = {
    "query_key_value": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "attention_output": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "intermediate": ["intermediate.dense"],
    "output": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}
_DISTILBERT_NAMES = {
    "query_key_value": ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    "attention_output": ["attention.out_lin"],
    "attention_norm": ["sa_layer_norm"],
    "intermediate": ["ffn.lin1"],
    "output": ["ffn.lin2"],
    "output_norm": ["output_layer_norm"],
}


@dataclass(frozen=True)
class BertConfig:
    vocabulary_size: int
    hidden_size: int
    intermediate_size: int
    layer_count: int
    head_count: int
    max_length: int
    layer_norm_epsilon: float
    hidden_dropout: float
    attention_dropout: float


def is_bert_architecture(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in _MODEL_TYPES
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
        and "auto_map" not in config
    )


def _get_position_offset(config: dict[str, Any]) -> int:
    """RoBERTa numbers positions from `pad_token_id + 1`."""
    return 0 if config["model_type"] in ("bert", "distilbert") else config.get("pad_token_id", 1) + 1


def convert_config(config: dict[str, Any]) -> BertConfig:
    is_distilbert = config["model_type"] == "distilbert"
    return BertConfig(
        vocabulary_size=config["vocab_size"],
        hidden_size=config["dim" if is_distilbert else "hidden_size"],
        intermediate_size=config["hidden_dim" if is_distilbert else "intermediate_size"],
        layer_count=config["n_layers" if is_distilbert else "num_hidden_layers"],
        head_count=config["n_heads" if is_distilbert else "num_attention_heads"],
        max_length=config["max_position_embeddings"] - _get_position_offset(config),
        layer_norm_epsilon=config.get("layer_norm_eps", 1e-12),
        hidden_dropout=config.get("dropout" if is_distilbert else "hidden_dropout_prob", 0.1),
        attention_dropout=config.get("attention_dropout" if is_distilbert else "attention_probs_dropout_prob", 0.1),
    )


def convert_weights(config: dict[str, Any], weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Rename the weights, join each layer's three projections, and add token type 0 to the position embeddings."""
    source = {_normalize_name(name): tensor for name, tensor in weights.items()}
    is_distilbert = config["model_type"] == "distilbert"
    positions = source["embeddings.position_embeddings.weight"][_get_position_offset(config) :].float()
    if not is_distilbert:
        positions = positions + source["embeddings.token_type_embeddings.weight"][0]
    converted = {
        "word_embeddings.weight": source["embeddings.word_embeddings.weight"],
        "position_embeddings": positions,
    }
    source_prefix, names = ("transformer", _DISTILBERT_NAMES) if is_distilbert else ("encoder", _BERT_NAMES)
    for suffix in ("weight", "bias"):
        converted[f"embedding_norm.{suffix}"] = source[f"embeddings.LayerNorm.{suffix}"]
        for index in range(convert_config(config).layer_count):
            for name, source_names in names.items():
                parts = [source[f"{source_prefix}.layer.{index}.{part}.{suffix}"] for part in source_names]
                converted[f"layers.{index}.{name}.{suffix}"] = torch.cat(parts) if len(parts) > 1 else parts[0]
    return {name: tensor.float() for name, tensor in converted.items()}


def _normalize_name(name: str) -> str:
    prefix, _, remainder = name.partition(".")
    name = remainder if prefix in ("bert", "roberta", "distilbert") else name
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
