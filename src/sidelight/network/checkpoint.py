"""A Hugging Face token-classification checkpoint as a `Network` with zero transitions."""

from pathlib import Path

import torch

from sidelight.encoder.bert_config import is_bert_architecture
from sidelight.encoder.checkpoint import read_config, read_weights
from sidelight.encoder.loading import create_encoder
from sidelight.errors import SidelightError
from sidelight.network.network import Network
from sidelight.network.tag_set import TagSet


def load_checkpoint_network(name: str, directory: Path) -> Network:
    """Return the network of the checkpoint in `directory`, with one flag: the one that adds nothing."""
    config, weights = read_config(directory), read_weights(directory)
    architectures = config.get("architectures") or ["ForTokenClassification"]
    has_packed_encoder = is_bert_architecture(config)
    if not any("ForTokenClassification" in architecture for architecture in architectures) or (
        has_packed_encoder and "classifier.weight" not in weights
    ):
        raise SidelightError(
            f"{name} is not a token-classification checkpoint. Train it first: sidelight train --encoder {name}"
        )
    encoder = create_encoder(config, weights, has_classifier=True)
    if has_packed_encoder:
        head = {"weight": weights["classifier.weight"], "bias": weights["classifier.bias"]}
    else:
        head = {"weight": torch.eye(encoder.hidden_size), "bias": torch.zeros(encoder.hidden_size)}
    tag_names = config.get("id2label", {})
    tags = [tag_names.get(str(index), f"LABEL_{index}") for index in range(len(head["bias"]))]
    network = Network(encoder, TagSet(tags), flag_count=1)
    network.head.load_state_dict(head)
    return network
