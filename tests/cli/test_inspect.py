import json

import pytest

RECORDS = [
    {"text": "Ines left Cork. It rained.", "label": [[0, 4, "PER"], [10, 14, "LOC"]]},
    {"text": "Corkonian pride", "label": [[0, 4, "loc"], [0, 2, "PER"]]},
    {"text": "Nothing here.", "label": []},
    {"text": "It ended. Then it began.", "label": [[3, 14, "[red]\x1b[0m"]]},
    {"text": "In Cork", "entities": [{"start": 0, "end": 4, "text": "Cork", "label": "LOC"}]},
]


@pytest.fixture
def dataset_path(tmp_path):
    path = tmp_path / "input.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    return path


def test_json_has_counts_and_lengths(run_command, dataset_path):
    summary = json.loads(run_command("inspect", dataset_path, "--json").stdout)
    assert [summary[name] for name in ("documents", "sentences", "tokens", "entities")] == [5, 7, 21, 4]
    assert summary["labels"] == {"PER": 1, "LOC": 1, "loc": 1, "[red]\x1b[0m": 1}
    assert summary["lengths"]["sentence_tokens"] == {"min": 2, "median": 3, "mean": 3, "max": 4}


def test_each_suspect_annotation_has_its_line(run_command, dataset_path):
    findings = json.loads(run_command("inspect", dataset_path, "--json").stdout)["findings"]
    expected = {"inside a word": 2, "overlap": 2, "only in case": 2, "sentence boundary": 4, "wrong offsets": 5}
    for phrase, line in expected.items():
        assert {finding["line"] for finding in findings if phrase in finding["kind"]} == {line}


def test_tables_escape_markup_and_control_characters(run_command, dataset_path):
    output = run_command("inspect", dataset_path).stdout
    assert "[red]\\x1b[0m" in output
    assert "\x1b" not in output
    assert f"{dataset_path}, line 5" in output


def test_missing_file_is_an_input_error(run_command, tmp_path):
    result = run_command("inspect", tmp_path / "missing.conll")
    assert (result.returncode, result.stdout) == (2, "")
    assert "missing.conll" in result.stderr
