"""data/version-1 holds a model and an interrupted run, both written by the release with format version 1."""

import json
import shutil
from pathlib import Path

import pytest

from sidelight import load_tagger, train_tagger

ARGUMENTS = {
    "train": "train.conll",
    "dev": "train.conll",
    "corpus": "corpus.txt",
    "gazetteer": "names.txt",
    "encoder": "encoder",
    "epochs": 10,
    "head_learning_rate": 0.05,
    "device": "cpu",
    "precision": "fp32",
}


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "data" / "version-1", tmp_path / "version-1"))


def assert_released_output(tagger):
    (document,) = tagger.tag_texts(["Lena left Cork."])
    expected = json.loads(Path("expected.json").read_text())
    assert [
        [entity.text, entity.label, pytest.approx(entity.score, abs=2e-3)] for entity in document.entities
    ] == expected


def test_model_gives_the_released_output():
    assert_released_output(load_tagger("model", precision="fp32"))


@pytest.mark.parametrize("output_directory", ["unfinished", "model"])
def test_run_resumes_with_the_released_defaults(output_directory):
    assert_released_output(train_tagger(**ARGUMENTS, output_directory=output_directory, resume=True))
