import json

import pytest


@pytest.fixture
def run_tag(run_command, trained_model_directory):
    def run(*arguments):
        result = run_command("tag", trained_model_directory, "--device", "cpu", "--precision", "fp32", *arguments)
        assert result.returncode == 0, result.stderr
        return list(map(json.loads, result.stdout.splitlines()))

    return run


def get_mentions(record):
    return [(record["text"][entity["start"] : entity["end"]], entity["label"]) for entity in record["entities"]]


def test_offsets_refer_to_the_unmodified_text(run_tag):
    text = "🌊\r\n\r\n  Maria\nLopez lives in  Berlin. Omar swam."
    (record,) = run_tag("--text", text)
    assert record["text"] == text
    assert get_mentions(record)[-3:] == [("Maria\nLopez", "PER"), ("Berlin", "LOC"), ("Omar", "PER")]


def test_table_rows_keep_their_fields(run_tag, tmp_path):
    (tmp_path / "in.csv").write_text("id,text,year\na,Omar left Oslo.,2020\nb,,2021\n")
    records = run_tag(tmp_path / "in.csv", "--labels", "LOC")
    assert [(record["id"], get_mentions(record), record["year"]) for record in records] == [
        ("a", [("Oslo", "LOC")], "2020"),
        ("b", [], "2021"),
    ]


def test_contexts_name_their_file_and_line(run_tag, data_directory):
    (record,) = run_tag("--text", "Omar left Oslo.", "--include-contexts")
    context = record["contexts"][0]
    assert context["source"].endswith("corpus.txt")
    assert (data_directory / "corpus.txt").read_text().splitlines()[context["line"] - 1] == context["text"]


def test_output_is_valid_input_to_score(run_tag, run_command, data_directory, tmp_path):
    run_tag(data_directory / "dev.conll", "--output", tmp_path / "out.jsonl")
    result = run_command("score", data_directory / "dev.conll", tmp_path / "out.jsonl", "--json")
    assert json.loads(result.stdout)["micro"]["f1"] > 0.9
