import json

import pytest

from sidelight import read_documents

LINES = ["Omar swam in Cork today", "we met nobody", "Lena flew to Oslo", "the harbour is old"]


@pytest.fixture
def text_path(tmp_path):
    path = tmp_path / "texts.txt"
    path.write_bytes("\r\n".join([*LINES, ""]).encode("utf-8-sig"))
    return path


def test_rounds_do_not_repeat_a_sentence(run_command, text_path, tmp_path):
    first_path = tmp_path / "first.json"
    assert run_command("sample", text_path, "--count", 2, "--to", "label-studio", "--output", first_path).stdout == ""
    result = run_command("sample", text_path, "--count", 2, "--exclude", first_path)
    first_texts = [task["data"]["text"] for task in json.loads(first_path.read_text())]
    assert sorted(first_texts + [json.loads(line)["text"] for line in result.stdout.splitlines()]) == sorted(LINES)


def test_gazetteer_matches_are_predictions_and_not_annotations(run_command, text_path, tmp_path):
    (tmp_path / "names.txt").write_text("Oslo\n")
    options = ["--gazetteer", tmp_path / "names.txt", "--label-map", "*=LOC", "--to", "label-studio"]
    (task,) = json.loads(run_command("sample", text_path, "--count", 1, *options).stdout)
    assert "annotations" not in task
    assert task["predictions"][0]["result"][0]["value"] == {"start": 13, "end": 17, "text": "Oslo", "labels": ["LOC"]}


def test_doccano_output_is_training_input(run_command, text_path, trained_model_directory, tmp_path):
    output_path = tmp_path / "tasks.jsonl"
    options = ["--model", trained_model_directory, "--to", "doccano", "--output", output_path]
    assert run_command("sample", text_path, "--count", 4, *options).returncode == 0
    entities = {(entity.text, entity.label) for item in read_documents(output_path) for entity in item.entities}
    assert {("Omar", "PER"), ("Oslo", "LOC")} <= entities


def test_text_file_is_one_document(run_command, text_path):
    (line,) = run_command("sample", text_path, "--count", 1, "--unit", "document").stdout.splitlines()
    assert json.loads(line)["text"].split() == " ".join(LINES).split()


def test_output_is_never_an_input(run_command, text_path):
    result = run_command("sample", text_path, "--count", 1, "--output", text_path)
    assert result.returncode == 2 and "also an input" in result.stderr
