"""Tagging in int8, and its fallback to fp32."""

import numpy as np
import pytest
import torch
import transformers

from sidelight import Document, load_tagger, read_documents
from sidelight.encoder.checkpoint import resolve_checkpoint
from sidelight.encoder.int8_product import has_int8_kernels
from sidelight.network.lattice import compute_margins

pytestmark = pytest.mark.skipif(not has_int8_kernels(), reason="int8 needs an x86 processor")

TEXTS = ["Ines left Cork.", "We met Omar in San Remo today.", "Oslo", "Lena Berlin flew wet", "Omar left Oslo " * 40]


def build_features(tagger, texts):
    builder = tagger.model.feature_builder
    documents = builder.prepare_documents(map(Document, texts))
    return [builder.build_features(sentence) for document in documents for sentence in document.sentences]


def test_only_sentences_with_a_small_margin_get_fp32_scores(trained_model_directory):
    reference, tagger = (
        load_tagger(trained_model_directory, precision=name, device="cpu") for name in ("fp32", "int8")
    )
    assert tagger.fingerprint != reference.fingerprint
    sentences = build_features(tagger, TEXTS[:4])
    lengths = np.array([len(sentence.text.words) for sentence in sentences])
    tagger.predictor.fallback_margin = 0
    exact, approximate = reference.compute_emissions(sentences), tagger.compute_emissions(sentences)
    assert 1e-4 < np.abs(approximate - exact).max() < 0.1
    word_margins = compute_margins(approximate, tagger.model.network.crf.get_legal_transitions(), lengths)
    margins = np.minimum.reduceat(word_margins, lengths.cumsum() - lengths)
    tagger.predictor.fallback_margin = np.median(margins)
    expected = np.where(np.repeat(margins < np.median(margins), lengths)[:, None], exact, approximate)
    np.testing.assert_allclose(tagger.compute_emissions(sentences), expected, atol=1e-5)


def test_entities_equal_those_of_fp32_and_scores_do_not_depend_on_the_batch(trained_model_directory):
    reference, tagger = (
        load_tagger(trained_model_directory, precision=name, device="cpu") for name in ("fp32", "int8")
    )
    documents = tagger.tag_texts(["", *TEXTS])
    assert documents == [document for text in ["", *TEXTS] for document in tagger.tag_texts([text])]
    for document, expected in zip(documents, reference.tag_texts(["", *TEXTS]), strict=True):
        assert [(item.start, item.end, item.label) for item in document.entities] == [
            (item.start, item.end, item.label) for item in expected.entities
        ]


def test_margin_grows_with_the_error_of_the_network(trained_model_directory):
    taggers = [load_tagger(trained_model_directory, precision="int8", device="cpu") for _ in range(3)]
    for tagger, factor in zip(taggers, [0.01, 1000, 2000], strict=True):
        tagger.model.network.head.weight.data *= factor
    smallest, large, largest = (tagger.predictor.fallback_margin for tagger in taggers)
    assert smallest == 0.1
    assert largest == pytest.approx(2 * large, rel=0.01)


def test_real_checkpoint_gives_the_tags_of_transformers_by_default(shared_directory):
    directory = resolve_checkpoint("dslim/bert-base-NER")
    tagger = load_tagger(directory, device="cpu")
    assert tagger.precision == "int8"
    documents = list(read_documents(shared_directory / "datasets/wnut17/emerging.dev.conll"))[:12]
    sentences = build_features(tagger, [document.text for document in documents])
    reference = transformers.AutoModelForTokenClassification.from_pretrained(directory).requires_grad_(False)
    windows = [window for sentence in sentences for window in tagger.model.window_builder.build_windows(sentence)]
    expected = np.concatenate(
        [reference(torch.from_numpy(window.subword_ids)[None]).logits[0, window.word_positions] for window in windows]
    )
    actual = tagger.compute_emissions(sentences)
    assert np.std(actual - expected) < 0.04
    assert (actual.argmax(axis=1) == expected.argmax(axis=1)).all()
