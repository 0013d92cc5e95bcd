import json
import subprocess
import sys

import pytest


@pytest.fixture
def write_file(tmp_path):
    def write(file_name, content):
        (tmp_path / file_name).write_text(content, encoding="utf-8")
        return tmp_path / file_name

    return write


@pytest.mark.parametrize(
    ("system", "expected_micro", "expected_macro", "expected_strict"),
    [
        ("uh_ritual", 41.86, 31.58, 41.86),
        ("spinningbytes.txt", 40.78, 26.98, 41.31),
        ("sjtu_adapt.txt", 40.42, 29.24, 40.42),
        ("arcada", 39.98, 29.46, 39.98),
        ("flytxt", 38.35, 26.39, 38.35),
        ("mic-cis.txt", 37.06, 28.18, 37.30),
        ("drexel_cci", 26.30, 14.91, 26.30),
    ],
)
def test_wnut17_submissions_equal_seqeval(
    run_command, shared_directory, system, expected_micro, expected_macro, expected_strict
):
    gold_path = shared_directory / "datasets/wnut17/emerging.test.annotated"
    arguments = ("score", gold_path, shared_directory / "samples/wnut17-submissions" / system, "--json")
    scores = json.loads(run_command(*arguments).stdout)
    strict_scores = json.loads(run_command(*arguments, "--strict").stdout)
    values = [scores["micro"]["f1"], scores["macro"]["f1"], strict_scores["micro"]["f1"]]
    assert [round(100 * value, 2) for value in values] == [expected_micro, expected_macro, expected_strict]


def test_document_markers_in_gold_only(run_command, write_file):
    sentences = "Ann B-PER\nleft O\n\nOslo B-LOC\nwon O\n"
    gold_path = write_file("gold.conll", f"-DOCSTART- O\n\n{sentences}")
    result = run_command("score", gold_path, write_file("predicted.conll", sentences), "--json")
    assert json.loads(result.stdout)["micro"]["f1"] == 1


def test_table_escapes_markup_and_control_characters(run_command, write_file):
    record = {"text": "Ann left", "entities": [{"start": 0, "end": 3, "label": "[/b]\x1b[2J"}]}
    path = write_file("gold.jsonl", json.dumps(record))
    output = run_command("score", path, path).stdout
    assert "\x1b" not in output
    assert output.splitlines()[1].split() == ["[/b]\\x1b[2J", "100.00", "100.00", "100.00", "1", "1", "1"]


def test_different_lengths_are_one_short_error(run_command, write_file):
    gold_path = write_file("gold.conll", "Ann B-PER\n\nOslo B-LOC\n")
    result = run_command("score", gold_path, write_file("predicted.conll", "Ann B-PER\n"))
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "differ in length" in result.stderr


def test_score_does_not_import_torch(write_file):
    path = write_file("gold.conll", "Ann B-PER\n")
    command = [sys.executable, "-X", "importtime", "-m", "sidelight", "score", path, path]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "torch" not in {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
