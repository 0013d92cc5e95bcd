"""The packed and plain encoders against the forward pass of transformers."""

import re
import shutil

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file

from sidelight import SidelightError
from sidelight.encoder.batching import Batch
from sidelight.encoder.bert import BertEncoder, apply_dropout
from sidelight.encoder.checkpoint import read_config, resolve_checkpoint
from sidelight.encoder.hardware import select_hardware
from sidelight.encoder.loading import create_encoder, load_pretrained_encoder, load_stored_weights, store_module

SIZES = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
CONFIGS = {
    "bert": SIZES,
    "roberta": SIZES,
    "xlm-roberta": SIZES,
    "distilbert": {"dim": 16, "hidden_dim": 32, "n_layers": 3, "n_heads": 2},
    "electra": SIZES | {"embedding_size": 8},
    "mpnet": SIZES,
    "deberta-v2": SIZES,
}


@pytest.mark.parametrize("model_type", CONFIGS)
def test_output_equals_transformers_before_and_after_storage(tmp_path, model_type):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(model_type, vocab_size=50, initializer_range=0.3, **CONFIGS[model_type])
    reference = transformers.AutoModelForTokenClassification.from_config(config).eval()
    reference.save_pretrained(tmp_path / "checkpoint")
    encoder = load_pretrained_encoder(tmp_path / "checkpoint").eval()
    assert isinstance(encoder, BertEncoder) == (model_type in ("bert", "roberta", "xlm-roberta", "distilbert"))
    store_module(encoder, tmp_path / "checkpoint", tmp_path / "stored")
    restored = create_encoder(read_config(tmp_path / "stored")).eval()
    load_stored_weights(restored, tmp_path / "stored")

    sequences = [np.random.default_rng(length).integers(4, 50, length) for length in (7, 2, 11)]
    outputs = [reference(torch.from_numpy(ids)[None], output_hidden_states=True).hidden_states for ids in sequences]
    batch, positions = Batch.from_sequences(sequences, torch.device("cpu")), torch.tensor([1, 8, 9, 19])
    for module in (encoder, restored):
        for layer in (2, None):
            expected = torch.cat([states[layer or -1][0] for states in outputs])
            torch.testing.assert_close(module.encode_batch(batch, layer=layer), expected, atol=1e-4, rtol=0)
            torch.testing.assert_close(
                module.encode_batch(batch, positions, layer), expected[positions], atol=1e-4, rtol=0
            )


@pytest.mark.parametrize(
    ("word_embeddings", "layer_count", "expected"),
    [
        (False, 0, set()),
        (True, 0, {"word_embeddings"}),
        (True, 1, {"word_embeddings", "position_embeddings", "embedding_norm", "layers.0"}),
    ],
)
def test_frozen_parameters(tiny_encoder_directory, word_embeddings, layer_count, expected):
    encoder = load_pretrained_encoder(tiny_encoder_directory)
    encoder.freeze_parameters(word_embeddings, layer_count)
    frozen_names = [name for name, parameter in encoder.named_parameters() if not parameter.requires_grad]
    assert {re.match(r"layers.\d+|\w+", name)[0] for name in frozen_names} == expected


@pytest.mark.parametrize(("lengths", "is_padded"), [((5, 4, 3), True), ((60, 4, 4, 3), False)])
def test_training_gradients_equal_those_of_each_sequence_alone(tmp_path, lengths, is_padded):
    torch.manual_seed(0)
    dropouts = {"hidden_dropout_prob": 0, "attention_probs_dropout_prob": 0}
    config = transformers.BertConfig(vocab_size=50, initializer_range=0.3, **SIZES, **dropouts)
    reference = transformers.BertModel(config)
    reference.save_pretrained(tmp_path)
    encoder = load_pretrained_encoder(tmp_path).train().requires_grad_()
    sequences = [np.random.default_rng(index).integers(4, 50, length) for index, length in enumerate(lengths)]
    batch = Batch.from_sequences(sequences, torch.device("cpu"))
    assert batch.is_padded_attention_cheaper == is_padded
    encoder.encode_batch(batch)[:, 0].sum().backward()
    sum(reference(torch.from_numpy(ids)[None])[0][..., 0].sum() for ids in sequences).backward()
    expected = reference.get_input_embeddings().weight.grad
    torch.testing.assert_close(encoder.get_word_embeddings().weight.grad, expected, atol=1e-3, rtol=1e-3)


def test_dropout_drops_the_given_share_and_keeps_the_mean():
    torch.manual_seed(0)
    values = apply_dropout(torch.ones(1001, 99), 0.1)
    assert (values == 0).float().mean().item() == pytest.approx(0.1, abs=0.005)
    assert values.mean().item() == pytest.approx(1, abs=0.005)


def test_pickled_weights_need_allow_pickle(tmp_path, tiny_encoder_directory):
    directory = shutil.copytree(tiny_encoder_directory, tmp_path / "pickled")
    weights = load_file(directory / "model.safetensors")
    torch.save(weights, directory / "pytorch_model.bin")
    (directory / "model.safetensors").unlink()
    with pytest.raises(SidelightError, match="--allow-pickle"):
        resolve_checkpoint(str(directory))
    encoder = load_pretrained_encoder(resolve_checkpoint(str(directory), allow_pickle=True))
    assert torch.equal(encoder.get_word_embeddings().weight, weights["embeddings.word_embeddings.weight"])


@pytest.mark.parametrize(("flags", "expected"), [("avx2 avx512f avx512_vnni", "fp32"), ("avx512f avx512_bf16", "bf16")])
def test_bf16_is_selected_only_where_it_is_native(monkeypatch, flags, expected):
    monkeypatch.setattr("pathlib.Path.exists", lambda path: True)
    monkeypatch.setattr("pathlib.Path.read_text", lambda path: f"flags : {flags}\n")
    assert select_hardware("cpu").precision == expected
