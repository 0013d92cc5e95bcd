"""int8 products against integer arithmetic, and int8 encoders against the forward pass of transformers."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers

from sidelight import SidelightError
from sidelight.encoder.batching import Batch
from sidelight.encoder.hardware import select_hardware
from sidelight.encoder.int8_linear import InputTransform, Int8Linear
from sidelight.encoder.int8_product import Int8Matrix, has_int8_kernels
from sidelight.encoder.loading import load_pretrained_encoder
from sidelight.encoder.quantization import quantize_encoder, selects_int8

pytestmark = pytest.mark.skipif(not has_int8_kernels(), reason="int8 needs an x86 processor")

CPU = torch.device("cpu")
TOKENIZER = SimpleNamespace(prefix_ids=[2], suffix_ids=[3])


@pytest.mark.parametrize("row_count", [1, 127, 128], ids=["fbgemm-1", "fbgemm-127", "onednn"])
def test_product_is_exact_at_extreme_values_and_near_ties(row_count):
    torch.manual_seed(0)
    weight = torch.cat([torch.ones(8, 64), -torch.ones(8, 64), torch.randn(16, 64).sign(), torch.randn(16, 64)])
    rows = torch.cat([torch.full((2, 64), 127.0), torch.full((2, 64), 0.500001), torch.rand(124, 64) * 254 - 127])
    matrix = Int8Matrix(weight)
    expected = (rows[:row_count].round().long() @ matrix.integers.long().T) * matrix.scales
    assert torch.equal(matrix.multiply_rows(rows[:row_count]), expected)
    assert ((matrix.integers * matrix.scales[:, None] - weight).abs() <= 0.501 * matrix.scales[:, None]).all()


def test_transform_keeps_the_error_small_despite_outlier_channels():
    torch.manual_seed(0)
    weight, bias, rows = torch.randn(32, 64), torch.randn(32), torch.randn(200, 64)
    rows[:, 5] = 300 + 30 * rows[:, 5]
    weight[:, 5] /= 30
    transform = InputTransform.from_samples(rows[:50], weight)
    layers = Int8Linear(*transform.fold_into_consumer(weight, bias), transform), Int8Linear(weight, bias, None)
    error, plain_error = ((layer(rows) - (rows @ weight.T + bias)).std() for layer in layers)
    assert error < 0.15 < plain_error / 10


def create_checkpoint(directory, model_type, head_count=2, hidden_size=64):
    torch.manual_seed(0)
    sizes = {"hidden_size": hidden_size, "intermediate_size": 128, "num_hidden_layers": 2, "vocab_size": 50}
    config = transformers.AutoConfig.for_model(
        model_type, num_attention_heads=head_count, initializer_range=0.1, **sizes
    )
    reference = transformers.AutoModel.from_config(config).eval().requires_grad_(False)
    for name, parameter in reference.named_parameters():
        if name.endswith("bias"):
            parameter.normal_(std=0.3)
    reference.save_pretrained(directory)
    return reference


@pytest.mark.parametrize(("model_type", "head_count"), [("bert", 2), ("roberta", 8), ("electra", 2)])
@torch.inference_mode()
def test_output_is_close_to_transformers_and_independent_of_the_batch(tmp_path, model_type, head_count):
    reference = create_checkpoint(tmp_path, model_type, head_count)
    original = load_pretrained_encoder(tmp_path)
    encoder = quantize_encoder(original, TOKENIZER)
    sequences = [np.random.default_rng(seed).integers(4, 50, length) for seed, length in enumerate([90, 40, 40, 3])]
    expected = torch.cat([reference(torch.from_numpy(ids)[None])[0][0] for ids in sequences])
    batch = Batch.from_sequences(sequences, CPU)
    actual = encoder.encode_batch(batch)
    assert 1e-3 < (actual - expected).std() < 0.02
    torch.testing.assert_close(original.encode_batch(batch), expected, atol=1e-4, rtol=0)
    if model_type != "electra":
        separate = torch.cat([encoder.encode_batch(Batch.from_sequences([ids], CPU)) for ids in sequences])
        assert torch.equal(actual, separate)


@pytest.mark.parametrize(
    ("model_type", "hidden_size", "precision", "expected"),
    [
        ("bert", 256, "auto", True),
        ("bert", 256, "fp32", False),
        ("bert", 64, "auto", False),
        ("electra", 256, "auto", False),
        ("electra", 64, "int8", True),
    ],
)
def test_auto_selects_int8_for_large_bert_architectures(tmp_path, model_type, hidden_size, precision, expected):
    create_checkpoint(tmp_path, model_type, hidden_size=hidden_size)
    assert selects_int8(load_pretrained_encoder(tmp_path), select_hardware("cpu", precision)) == expected


def test_int8_needs_kernels_and_leaves_training_in_fp32(monkeypatch):
    assert select_hardware("cpu", "int8").precision == "fp32"
    monkeypatch.setattr("sidelight.encoder.hardware.has_int8_kernels", lambda: False)
    assert select_hardware("cpu").int8_mode == "never"
    with pytest.raises(SidelightError, match="x86"):
        select_hardware("cpu", "int8")
