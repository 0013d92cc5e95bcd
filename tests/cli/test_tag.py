import errno
import io
import json
import re
import sys
from dataclasses import replace
from types import SimpleNamespace

import pytest

from sidelight.document import Entity
from sidelight.rendering import output_job
from sidelight.segmentation import Segmenter


class FakeTagger:
    """Tags two names. The score depends on the batch, as rounding errors do."""

    labels = ("PER", "LOC")
    fingerprint = "a"
    failing_text = None
    load_count = document_count = 0

    def load_tagger(self, model, **settings):
        self.load_count += 1
        return self

    def tag_documents(self, documents, labels=None, threshold=None):
        for index, document in enumerate(documents):
            if document.text == self.failing_text:
                raise OSError(errno.ENOSPC, "No space left on device")
            self.document_count += 1
            matches = re.finditer("(?P<PER>Ann)|(?P<LOC>Oslo)", document.text)
            entities = [Entity(*match.span(), match[0], match.lastgroup, 1 / (index + 1)) for match in matches]
            entities = [entity for entity in entities if labels is None or entity.label in labels]
            yield replace(document, entities=tuple(entities), sentences=tuple(Segmenter().split_sentences(document)))


@pytest.fixture
def tagger(monkeypatch, tmp_path):
    tagger = FakeTagger()
    monkeypatch.setitem(sys.modules, "sidelight.inference", SimpleNamespace(load_tagger=tagger.load_tagger))
    monkeypatch.setattr(output_job, "MAX_CHUNK_DOCUMENT_COUNT", 3)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("".join(f"Ann {number}\n" for number in range(10)))
    return tagger


@pytest.fixture
def interrupt_job(tagger, run_command):
    def interrupt(*arguments):
        tagger.failing_text = "Ann 7"
        result = run_command(*arguments)
        assert result.returncode == 2
        assert "--resume" in result.stderr
        tagger.failing_text, tagger.document_count = None, 0

    return interrupt


def set_standard_input(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


def test_pipe_gets_json_lines_with_fields(tagger, run_command, monkeypatch):
    set_standard_input(monkeypatch, '{"id": "a", "text": "Ann \\ud800", "year": 1}\n{"text": ""}\n')
    entity = {"start": 0, "end": 3, "text": "Ann", "label": "PER", "score": 1.0}
    assert list(map(json.loads, run_command("tag", "model").stdout.splitlines())) == [
        {"id": "a", "text": "Ann \ud800", "entities": [entity], "year": 1},
        {"id": "<stdin>:2", "text": "", "entities": []},
    ]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [(["--labels", "LOC"], ["LOC"]), (["--label-map", "PER=O,LOC=CITY"], ["CITY"]), ([], ["PER", "LOC"])],
)
def test_label_options(tagger, run_command, arguments, expected):
    record = json.loads(run_command("tag", "model", "--text", "Ann in Oslo", *arguments).stdout)
    assert [entity["label"] for entity in record["entities"]] == expected


def test_unknown_label_lists_the_known_ones(tagger, run_command):
    assert "Use PER, LOC" in run_command("tag", "model", "--text", "a", "--labels", "ORG").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "does not exist"),
        (["in.txt", "--format", "jsonl"], "invalid JSON"),
        (["in.txt", "--output", "in.txt"], "also an input"),
        ([".", "--output", "in.txt"], "also an input"),
        (["--text", "a", "--corpus", ".", "--output", "in.txt"], "also an input"),
        (["in.txt", "--output", "missing/out.csv"], "does not exist"),
        (["in.txt", "--output", "out.xlsx"], "does not write"),
        (["in.txt", "--resume"], "--output"),
        (["in.txt", "--threshold", "nan"], "from 0 to 1"),
    ],
)
def test_usage_errors_precede_loading(tagger, run_command, arguments, message):
    result = run_command("tag", "model", *arguments)
    assert (result.returncode, tagger.load_count) == (2, 0)
    assert message in result.stderr


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".html"])
def test_resume_gives_the_same_file(tagger, run_command, interrupt_job, tmp_path, suffix):
    command = ("tag", "model", "in.txt", "--lines", "--output")
    run_command(*command, f"expected{suffix}")
    interrupt_job(*command, f"out{suffix}")
    assert not (tmp_path / f"out{suffix}").exists()
    assert run_command(*command, f"out{suffix}", "--resume").returncode == 0
    assert tagger.document_count == 4
    assert (tmp_path / f"out{suffix}").read_bytes() == (tmp_path / f"expected{suffix}").read_bytes()
    assert not list(tmp_path.glob(".*"))


def test_resume_rejects_changes(tagger, run_command, interrupt_job, tmp_path):
    command = ("tag", "model", "in.txt", "--lines", "--output", "out.jsonl", "--resume")
    interrupt_job(*command)
    assert "started: --threshold." in run_command(*command, "--threshold", "0.5").stderr
    tagger.fingerprint = "b"
    (tmp_path / "in.txt").write_text((tmp_path / "in.txt").read_text().replace("9", "x"))
    assert "input in.txt; the model" in run_command(*command).stderr
    assert tagger.document_count == 0


def test_resume_checks_standard_input(tagger, run_command, interrupt_job, tmp_path, monkeypatch):
    command = ("tag", "model", "-", "--lines", "--output", "out.jsonl", "--resume")
    text = (tmp_path / "in.txt").read_text()
    set_standard_input(monkeypatch, text)
    interrupt_job(*command)
    set_standard_input(monkeypatch, text.replace("2", "x"))
    assert "first 6 input documents changed" in run_command(*command).stderr
    set_standard_input(monkeypatch, text)
    assert run_command(*command).returncode == 0
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 10


def test_empty_input_gives_a_header(tagger, run_command, tmp_path):
    (tmp_path / "in.txt").write_text("")
    assert run_command("tag", "model", "in.txt", "--lines", "--output", "out.csv").returncode == 0
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfdocument_id,")
