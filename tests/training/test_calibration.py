"""The use of a corpus by a network that was trained without it."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from sidelight import Document, load_tagger, train_tagger
from sidelight.training.config import TrainingConfig
from sidelight.training.continuation import inherit_context_dropout
from sidelight.training.recipe import fill_defaults

SETTINGS = {
    "context_dropout": 1,
    "learning_rate": 3e-3,
    "head_learning_rate": 1e-2,
    "device": "cpu",
    "precision": "fp32",
}
NAMES, OTHER_WORDS = ["Omar", "Lena", "Tomas", "Ines"], ["wet", "today", "left", "lives"]


def write_subjects(path, names, other_words):
    """Write sentences whose first word is an entity if it is one of `names`."""
    records = [
        {"text": f"{word} swam", "label": [[0, len(word), "PER"]] * (word in names)} for word in names + other_words
    ]
    path.write_text("".join(json.dumps(record) + "\n" for record in records * 14))
    return path


@pytest.fixture(scope="module")
def arguments(tmp_path_factory, tiny_encoder_directory):
    """Training has each name with a capital and, as an ordinary word, without. The corpus capitalises every name."""
    directory = tmp_path_factory.mktemp("case")
    (directory / "corpus.txt").write_text("".join(f"We met {name} today\n" for name in NAMES))
    train = write_subjects(directory / "train.jsonl", NAMES, OTHER_WORDS + [name.lower() for name in NAMES])
    return {
        "train": train,
        "corpus": directory / "corpus.txt",
        "encoder": tiny_encoder_directory,
        "epochs": 6,
        **SETTINGS,
    }


@pytest.fixture(scope="module")
def lower_case_dev(tmp_path_factory):
    return write_subjects(tmp_path_factory.mktemp("dev") / "dev.jsonl", [name.lower() for name in NAMES], OTHER_WORDS)


@pytest.fixture(scope="module")
def restoring_directory(tmp_path_factory, arguments, lower_case_dev):
    directory = tmp_path_factory.mktemp("restoring") / "model"
    train_tagger(
        **arguments, dev=lower_case_dev, pool_mentions=False, evaluation_interval=6, output_directory=directory
    )
    return directory


def test_case_is_restored_where_it_raises_dev_f1(restoring_directory):
    tagger = load_tagger(restoring_directory)
    assert tagger.model.summary["dev_f1"] == 1 > tagger.model.summary["dev_f1_without_restored_case"]
    documents = tagger.tag_texts(["lena swam", "wet swam"])
    assert [[entity.text for entity in document.entities] for document in documents] == [["lena"], []]


def test_case_is_not_restored_where_lower_case_marks_an_ordinary_word(tmp_path, arguments):
    tagger = train_tagger(**arguments, dev=arguments["train"], retrieval="bm25", output_directory=tmp_path)
    assert not tagger.model.retriever.settings.restore_case


def test_scores_are_the_mean_of_both_views_in_any_batch(restoring_directory):
    tagger = load_tagger(restoring_directory, precision="fp32")
    builder = tagger.model.feature_builder
    documents = builder.prepare_documents(map(Document, ["wet swam", "omar met lena", "Omar met Lena"]))
    unchanged, lower, upper = (builder.build_features(document.sentences[0]) for document in documents)
    assert (unchanged.restored_text, upper.restored_text, lower.restored_text.words) == (None, None, upper.text.words)
    views = [tagger.compute_emissions([view]) for view in (replace(lower, restored_text=None), upper.remove_corpus())]
    expected = np.concatenate([tagger.compute_emissions([unchanged]), np.mean(views, axis=0)])
    np.testing.assert_allclose(tagger.compute_emissions([unchanged, lower]), expected, atol=1e-4)


def test_corpus_changes_no_weight_at_context_dropout_1(tmp_path, arguments, lower_case_dev, restoring_directory):
    plain = train_tagger(
        **arguments | {"corpus": ()}, dev=lower_case_dev, evaluation_interval=6, output_directory=tmp_path
    ).model
    model = load_tagger(restoring_directory, precision="fp32").model
    torch.testing.assert_close(model.network.state_dict(), plain.network.state_dict(), rtol=0, atol=0)
    assert model.summary["dev_f1_without_corpus"] == plain.summary["dev_f1"]
    assert model.settings.entity_bias_without_corpus == plain.settings.entity_bias


@pytest.mark.parametrize(("context_dropout", "expected"), [(0.3, 0.5), (1, None)])
def test_continued_training_uses_contexts_if_the_model_did(tmp_path, arguments, context_dropout, expected):
    arguments = arguments | {"epochs": 1, "retrieval": "bm25", "context_dropout": context_dropout}
    model = train_tagger(**arguments, output_directory=tmp_path).model
    assert inherit_context_dropout(TrainingConfig(), model).context_dropout == expected


@pytest.mark.parametrize(("sentence_count", "expected"), [(999, True), (1000, False)])
def test_only_a_small_dataset_is_trained_on_bm25_contexts(restoring_directory, sentence_count, expected):
    encoder = load_tagger(restoring_directory).model.network.encoder
    assert fill_defaults(TrainingConfig(), sentence_count, encoder, "bm25").trains_on_contexts == expected
    assert fill_defaults(TrainingConfig(neighbor_words=8), sentence_count, encoder, "bm25").trains_on_contexts
    assert fill_defaults(TrainingConfig(), sentence_count, encoder, "bertscore").trains_on_contexts
