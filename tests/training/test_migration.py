"""data/version-N holds a model and an interrupted run, which the release with format version N made of data/inputs."""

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


@pytest.fixture(autouse=True, params=["version-1", "version-2"])
def working_directory(request, tmp_path, monkeypatch):
    for name in ("inputs", request.param):
        shutil.copytree(Path(__file__).parent / "data" / name, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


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
