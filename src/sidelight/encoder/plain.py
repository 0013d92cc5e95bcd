"""Any other Hugging Face encoder, through its own forward pass on padded batches."""

from typing import Any

import torch
import transformers

from sidelight.encoder.base import Encoder
from sidelight.encoder.batching import Batch
from sidelight.errors import SidelightError

_MAX_LENGTH = 512


class PlainEncoder(Encoder):
    """With `has_classifier`, the model includes its token-classification head, and the output vectors are logits."""

    def __init__(
        self, config: dict[str, Any], weights: dict[str, torch.Tensor] | None, has_classifier: bool = False
    ) -> None:
        super().__init__()
        self.has_classifier = has_classifier
        self.model = _create_model(config, weights, has_classifier)
        self.hidden_size = self.model.config.num_labels if has_classifier else self.model.config.hidden_size
        self.layer_count = self.model.config.num_hidden_layers
        # Some architectures reserve two positions for padding.
        position_count = getattr(self.model.config, "max_position_embeddings", 0)
        self.max_length = min(_MAX_LENGTH, position_count - 2) if position_count > 2 else _MAX_LENGTH

    def get_word_embeddings(self) -> torch.nn.Embedding:
        return self.model.get_input_embeddings()

    def encode_batch(
        self,
        batch: Batch,
        output_positions: torch.Tensor | None = None,
        layer: int | None = None,
        input_offsets: torch.Tensor | None = None,
    ) -> torch.Tensor:
        embeddings = self.get_word_embeddings()(batch.subword_ids)
        if input_offsets is not None:
            embeddings = embeddings + input_offsets
        output = self.model(
            inputs_embeds=batch.pad_rows(embeddings),
            attention_mask=batch.mask.long(),
            output_hidden_states=layer is not None,
            return_dict=True,
        )
        return batch.pack_rows(output[0] if layer is None else output.hidden_states[layer], output_positions)


def _create_model(config: dict[str, Any], weights: dict[str, torch.Tensor] | None, has_classifier: bool) -> Any:
    transformers.logging.set_verbosity_error()
    mapping = transformers.MODEL_FOR_TOKEN_CLASSIFICATION_MAPPING if has_classifier else transformers.MODEL_MAPPING
    model_type = config.get("model_type")
    is_known = model_type in transformers.CONFIG_MAPPING
    config_class = transformers.CONFIG_MAPPING[model_type] if is_known else None
    if config_class is None or config_class not in mapping or config_class.from_dict(config).is_encoder_decoder:
        raise SidelightError(
            f"model_type={model_type!r} is not a supported encoder. Choose another, such as roberta-base."
        )
    model_class = mapping[config_class]
    model_class = model_class[0] if isinstance(model_class, tuple) else model_class
    if weights is None:
        return model_class(config_class.from_dict(config))
    model, report = model_class.from_pretrained(
        None, config=config_class.from_dict(config), state_dict=weights, output_loading_info=True
    )
    if missing_names := [name for name in report["missing_keys"] if "pooler" not in name]:
        raise KeyError(missing_names[0])
    return model.float()
