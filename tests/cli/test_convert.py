import gzip
import json
import subprocess
import sys

import pytest

CONLL = "Inés\tB-PER\nOkoro\tI-PER\nleft\tO\nCork\tB-LOC\n\n"


@pytest.fixture
def conll_path(tmp_path):
    path = tmp_path / "input.conll"
    path.write_text(CONLL, encoding="utf-8")
    return path


def test_jsonl_goes_to_standard_output(run_command, conll_path):
    result = run_command("convert", conll_path, "--to", "jsonl", "--label-map", "LOC=O")
    assert json.loads(result.stdout)["entities"] == [{"start": 0, "end": 10, "text": "Inés Okoro", "label": "PER"}]
    assert "maps to O: 1" in result.stderr


@pytest.mark.parametrize("arguments", [("--to", "conll", "--scheme", "BILOU"), ("--to", "bilou")])
def test_scheme(run_command, conll_path, arguments):
    assert run_command("convert", conll_path, *arguments).stdout.split()[1::2] == ["B-PER", "L-PER", "O", "U-LOC"]


def test_output_may_be_compressed(run_command, conll_path, tmp_path):
    assert run_command("convert", conll_path, "--to", "conll", "--output", tmp_path / "a.gz").returncode == 0
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()).decode() == CONLL


def test_failure_leaves_no_output(run_command, conll_path, tmp_path):
    conll_path.write_text(CONLL * 2 + "to\n", encoding="utf-8")
    result = run_command("convert", conll_path, "--to", "jsonl", "--output", tmp_path / "a.jsonl")
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [conll_path])
    assert "line 11" in result.stderr


def test_output_is_never_an_input(run_command, tmp_path):
    (tmp_path / "a.txt").write_text("Cork")
    (tmp_path / "a.ann").write_text("T1\tLOC 0 4\tCork\n")
    result = run_command("convert", tmp_path, "--to", "conll", "--output", tmp_path / "a.txt")
    assert (result.returncode, (tmp_path / "a.txt").read_text()) == (2, "Cork")


@pytest.mark.parametrize(
    "arguments", [("--to", "xml"), ("--to", "jsonl", "--scheme", "bioes"), ("--to", "conll", "--scheme", "x")]
)
def test_invalid_target_is_a_usage_error(run_command, conll_path, arguments):
    assert run_command("convert", conll_path, *arguments).returncode == 2


def test_pipe_to_docbin_does_not_import_torch():
    pytest.importorskip("spacy")
    command = [sys.executable, "-X", "importtime", "-m", "sidelight", "convert", "-", "--to", "docbin"]
    result = subprocess.run(command, input=CONLL.encode(), capture_output=True, check=True)
    assert result.stdout.startswith(b"\x78")
    assert b"torch._C" not in result.stderr
