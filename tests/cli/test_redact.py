import csv
import errno
import json
import os
import sys
from pathlib import Path

import pytest

from sidelight.redaction import job
from sidelight.rendering import output_job


@pytest.fixture
def run_redact(run_command, trained_model_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: run_command("redact", trained_model_directory, "--threshold", 0.5, *arguments)


def parse_records(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize(("options", "last_name"), [([], "[PER_2]"), (["--lines"], "[PER_1]")])
def test_plain_text_keeps_its_other_characters(run_redact, options, last_name):
    Path("in.txt").write_bytes(b"Omar  left\tCork.\r\n\r\n\nLena swam.")
    expected = f"[PER_1]  left\t[LOC_1].\r\n\r\n\n{last_name} swam."
    assert run_redact("in.txt", *options).stdout == expected
    assert run_redact("in.txt", "--output", "out.txt", *options).returncode == 0
    assert Path("out.txt").read_bytes() == expected.encode()


def test_labels_are_selected_and_renamed(run_redact):
    result = run_redact("--text", "Omar left Cork.", "--label-map", "PER=NAME", "--labels", "NAME", "--style", "label")
    assert result.stdout == "[NAME] left Cork.\n"


def test_a_terminal_gets_escaped_control_characters(run_redact, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True, raising=False)
    assert "\\x1b" in run_redact("--text", "It rained \x1b[2J today.", "--threshold", 1).stdout


def test_records_lose_the_names_in_every_field_and_only_the_key_has_them(run_redact):
    record = {"id": "omar-1", "text": "Omar left Cork.", "meta": {"by": ["OMAR", 3]}}
    Path("omar.jsonl").write_text(json.dumps(record) + '\n{"text": "It rained today."}\n')
    result = run_redact("omar.jsonl", "--key-file", "key.jsonl")
    first, second = parse_records(result.stdout)
    assert (first["id"], first["text"], first["meta"]) == ("[PER_1]-1", "[PER_1] left [LOC_1].", {"by": ["[PER_1]", 3]})
    assert first["entities"][1] == {"start": 13, "end": 20, "text": "[LOC_1]", "label": "LOC"}
    assert second["id"] == "file-1:2"
    assert "omar" not in (result.stdout + result.stderr).lower()
    key = parse_records(Path("key.jsonl").read_text())[0]
    assert ([item["text"] for item in key["replacements"]], key["original_id"]) == (["Omar", "Cork"], "omar-1")
    assert os.name == "nt" or Path("key.jsonl").stat().st_mode & 0o777 == 0o600
    assert set(parse_records(run_redact("omar.jsonl", "--drop-fields").stdout)[0]) == {"id", "text", "entities"}


def test_the_output_of_tag_is_redacted_without_its_annotations(run_redact, run_command, trained_model_directory):
    run_command("tag", trained_model_directory, "--text", "Omar swam.", "--include-contexts", "--output", "in.jsonl")
    assert "singer" in Path("in.jsonl").read_text()
    (record,) = parse_records(run_redact("in.jsonl").stdout)
    assert (set(record), record["text"]) == ({"id", "text", "entities"}, "[PER_1] swam.")


def test_file_names_are_kept_only_on_request(run_redact):
    Path("notes").mkdir()
    Path("notes/a_lena.txt").write_text("Lena swam.")
    Path("notes/b.txt").write_text("Omar swam.")
    assert [item["id"] for item in parse_records(run_redact("notes").stdout)] == ["file-1", "file-2"]
    records = parse_records(run_redact("notes", "--keep-file-names").stdout)
    assert [item["id"] for item in records] == ["notes/a_[PER_1].txt", "notes/b.txt"]


def test_a_table_gives_a_row_for_each_row(run_redact):
    Path("in.csv").write_text("Report on Omar\nid,text,note\n1,Omar swam.,=Omar\n2,It rained today.,\n")
    result = run_redact("in.csv", "--output", "out.csv")
    rows = list(csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert rows == [["id", "text", "note"], ["1", "[PER_1] swam.", "'=[PER_1]"], ["2", "It rained today.", ""]]
    assert "skipped rows above the header" in result.stderr and "Omar" not in result.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.jsonl", '{"text": "a"}\n[[[["Omar"]]]]\n'),
        ("in.jsonl", '{"text": "a"}\n{"Omar\'s": 1, "' + "Omar " * 80 + '": 2}\n'),
        ("in.csv", "Omar,Lena\n1,2\n"),
    ],
)
def test_input_errors_quote_no_input(run_redact, name, content):
    Path(name).write_text(content)
    result = run_redact(name, "--text-column", "text")
    assert result.returncode == 2 and name in result.stderr and "Omar" not in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--key-file", "in.txt"], "never overwritten"),
        (["--key-file", "out.txt", "--output", "out.txt"], "also the output"),
        (["--key-file", "key", "--output", "out.txt", "--resume"], "cannot be resumed"),
        (["--output", "in.txt"], "also an input"),
        (["--output", "out.html"], "names no format"),
        (["in.txt", "--to", "text"], "without a boundary"),
        (["--style", "blur"], "unknown"),
        (["--labels", "PERSON", "--key-file", "key"], "no label"),
    ],
)
def test_usage_errors_write_nothing(run_redact, arguments, message):
    Path("in.txt").write_text("Omar swam.")
    result = run_redact("in.txt", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr
    assert [path.name for path in Path().iterdir()] == ["in.txt"]


def test_an_interrupted_job_stores_no_name_and_resumes(run_redact, monkeypatch):
    def fail_at_lena(tagger, documents, settings):
        if "Lena" in documents[0].text:
            raise OSError(errno.ENOSPC, "No space left on device")
        return redact_documents(tagger, documents, settings)

    redact_documents, arguments = job.redact_documents, ["Omar.txt", "--lines", "--output", "out.txt", "--resume"]
    Path("Omar.txt").write_text("Omar swam.\nLena left Oslo.\n")
    monkeypatch.setattr(output_job, "MAX_CHUNK_DOCUMENT_COUNT", 1)
    monkeypatch.setattr(job, "redact_documents", fail_at_lena)
    assert run_redact(*arguments).returncode == 2
    stored_text = "".join(path.read_text() for path in Path(".out.txt.partial").iterdir())
    assert "[PER_1] swam." in stored_text and "Omar" not in stored_text
    monkeypatch.setattr(job, "redact_documents", redact_documents)
    assert "--style" in run_redact(*arguments, "--style", "mask").stderr
    assert run_redact(*arguments).returncode == 0
    assert Path("out.txt").read_text() == "[PER_1] swam.\n[PER_1] left [LOC_1].\n"
