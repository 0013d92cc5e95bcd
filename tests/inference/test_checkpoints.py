"""Hugging Face token-classification checkpoints as models."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers

from sidelight import SidelightError, load_tagger

SIZES = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}


def save_checkpoint(directory, encoder_directory, model_type, tags, bias=None):
    shutil.copytree(encoder_directory, directory)
    (directory / "tokenizer_config.json").write_text('{"do_lower_case": false, "tokenizer_class": "BertTokenizer"}')
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(model_type, vocab_size=300, id2label=dict(enumerate(tags)), **SIZES)
    model = transformers.AutoModelForTokenClassification.from_config(config).eval()
    if bias:
        model.classifier.bias.data = torch.tensor(bias)
    model.save_pretrained(directory)
    return model


@pytest.mark.parametrize("model_type", ["bert", "electra"])
def test_emissions_are_the_logits_of_first_subwords(tmp_path, tiny_encoder_directory, model_type):
    reference = save_checkpoint(tmp_path / "model", tiny_encoder_directory, model_type, ["O", "B-X", "I-X"])
    tagger = load_tagger(tmp_path / "model", device="cpu", precision="fp32")
    (sentence,) = tagger.tag_texts(["Ines left Galway"])[0].sentences
    inputs = transformers.BertTokenizerFast.from_pretrained(tmp_path / "model")(sentence.text, return_tensors="pt")
    expected = reference(**inputs).logits[0, 1:4].detach()
    actual = tagger.compute_emissions([tagger.model.feature_builder.build_features(sentence)])
    np.testing.assert_allclose(actual, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("tags", "bias", "expected"),
    [
        (["O", "B-X", "I-X"], [0.0, 9.0, 0.0], ["Ines", "left", "Galway"]),
        (["O", "B-X", "I-X"], [0.0, -90.0, 9.0], ["Ines left Galway"]),
        (["O", "X"], [0.0, 9.0], ["Ines left Galway"]),
        (["O", "B-X", "I-X", "L-X", "U-X"], [0.0, 9.0, 1.0, 0.0, 0.0], ["Ines left Galway"]),
    ],
    ids=["iob2", "iob1", "bare", "bilou"],
)
def test_entities_are_whole_words_in_each_scheme(tmp_path, tiny_encoder_directory, tags, bias, expected):
    save_checkpoint(tmp_path / "model", tiny_encoder_directory, "bert", tags, bias)
    (document,) = load_tagger(tmp_path / "model").tag_texts(["Ines left Galway"])
    assert [(entity.text, entity.label) for entity in document.entities] == [(text, "X") for text in expected]


def test_plain_encoder_is_rejected_as_a_model(tiny_encoder_directory):
    with pytest.raises(SidelightError, match="not a token-classification checkpoint"):
        load_tagger(tiny_encoder_directory)


def test_raw_text_cases(shared_directory):
    cases = [json.loads(line) for line in (shared_directory / "cases/raw-text.jsonl").read_bytes().splitlines()]
    documents = load_tagger("dslim/bert-base-NER").tag_texts(case["text"] for case in cases)
    for case, document in zip(cases, documents, strict=True):
        actual = [
            {key: getattr(entity, key) for key in ("start", "end", "text", "label")} for entity in document.entities
        ]
        assert actual == case["expected"], case["id"]
