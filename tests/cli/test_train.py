import json
import shutil
import socket
import subprocess
import sys

import pytest
import requests

from sidelight import load_tagger


@pytest.fixture
def train_command(run_command, tmp_path, data_directory, tiny_encoder_directory):
    def run_train(*options, train=data_directory / "train.conll"):
        defaults = ["--output", tmp_path / "model", "--encoder", tiny_encoder_directory, "--epochs", 1]
        return run_command("train", train, *defaults, *options)

    return run_train


def assert_input_error(result, *fragments):
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    for fragment in fragments:
        assert fragment in result.stderr


@pytest.mark.parametrize("method", ["random", "bertscore", "bertscore-perplexity", "bm25"])
def test_moved_model_retrieves_offline_without_its_sources(
    tmp_path, monkeypatch, run_command, train_command, data_directory, tiny_encoder_directory, method
):
    sources = shutil.copytree(tiny_encoder_directory, tmp_path / "sources")
    shutil.copy(data_directory / "corpus.txt", sources)
    result = train_command(
        "--corpus", sources / "corpus.txt", "--retrieval", method, "--encoder", sources, "--retrieval-encoder", sources
    )
    assert "full text of 12 corpus passages" in result.stderr
    assert "full text of 12 corpus passages" in (tmp_path / "model/README.md").read_text()
    arguments = ["--text", "Omar left Oslo.", "--include-contexts"]
    expected = run_command("tag", tmp_path / "model", *arguments).stdout
    shutil.rmtree(sources)
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: pytest.fail("the model used the network"))
    assert run_command("tag", (tmp_path / "model").rename(tmp_path / "moved"), *arguments).stdout == expected
    context = json.loads(expected)["contexts"][0]
    assert context["source"] == str(sources / "corpus.txt")
    assert context["text"] == (data_directory / "corpus.txt").read_text().splitlines()[context["line"] - 1]


@pytest.mark.parametrize(
    ("content", "fragment"),
    [
        (None, "data.conll"),
        ("", "empty"),
        ("Ines\tB-PER\nswam\tO\nto\nCork\tB-LOC\n", "line 3"),
        ("Ines\tB-PER\nswam\tO\n\n" * 9, "at least 10"),
        ("It\tO\nrains\tO\n\n" * 12, "no entities"),
        ("".join(f"a\tO\nword\tB-L{index}\n\n" for index in range(1001)), "1,000"),
    ],
    ids=["missing", "empty", "malformed", "small", "unlabelled", "labels"],
)
def test_bad_training_file(tmp_path, train_command, content, fragment):
    if content is not None:
        (tmp_path / "data.conll").write_text(content)
    assert_input_error(train_command(train=tmp_path / "data.conll"), "data.conll", fragment)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(
    ("options", "fragment"),
    [
        (["--alpha", "1.5"], "from 0 to 1"),
        (["--alpha", "nan"], "from 0 to 1"),
        (["--retrieval", "best"], "bertscore-perplexity"),
        (["--retrieval", "bertscore"], "--corpus"),
        (["--corpus", "absent.txt"], "absent.txt"),
        (["--gazetteer", "absent.txt"], "absent.txt"),
        (["--epochs", "0"], "epochs"),
        (["--device", "cuda:99"], "--device cpu"),
        (["--precision", "fp8"], "fp32"),
    ],
)
def test_bad_option(tmp_path, train_command, options, fragment):
    assert_input_error(train_command(*options), fragment)
    assert not (tmp_path / "model").exists()


def test_unknown_configuration_key_is_named(tmp_path, train_command):
    (tmp_path / "config.toml").write_text("batchsize = 4\n")
    assert_input_error(train_command("--config", tmp_path / "config.toml"), "config.toml", "batchsize", "batch_size")


def test_unreachable_encoder(monkeypatch, train_command):
    def refuse_connection(*arguments, **options):
        raise requests.ConnectionError

    monkeypatch.setattr(requests.Session, "send", refuse_connection)
    assert_input_error(train_command("--encoder", "example/absent"), "example/absent", "Check the name")


@pytest.mark.parametrize("damage", ["truncated", "changed", "missing", "manifest", "no-manifest", "newer"])
def test_damaged_or_newer_model(tmp_path, run_command, trained_model_directory, damage):
    directory = shutil.copytree(trained_model_directory, tmp_path / "model")
    (weights_path,), manifest_path = directory.glob("model-*/weights.safetensors"), directory / "manifest.json"
    weights, manifest = weights_path.read_bytes(), manifest_path.read_text()
    apply_damage, fragment = {
        "truncated": (lambda: weights_path.write_bytes(weights[:100]), "damaged"),
        "changed": (lambda: weights_path.write_bytes(weights[:-1] + bytes([weights[-1] ^ 1])), "damaged"),
        "missing": (weights_path.unlink, "is missing"),
        "manifest": (lambda: manifest_path.write_text(manifest[:50]), "damaged"),
        "no-manifest": (manifest_path.unlink, "manifest.json"),
        "newer": (
            lambda: manifest_path.write_text(manifest.replace('"format_version": 3', '"format_version": 99')),
            "Upgrade",
        ),
    }[damage]
    apply_damage()
    assert_input_error(run_command("tag", directory, "--text", "Cork"), fragment)


def test_small_dev_set_keeps_the_last_epoch_and_fixed_settings(tmp_path, train_command):
    result = train_command("--epochs", 3)
    model = load_tagger(tmp_path / "model").model
    assert "held out" in result.stderr
    assert "fewer than 50 entities" in result.stderr
    assert (model.summary["best_epoch"], model.settings.entity_bias) == (3, 0)
    assert 60 < model.summary["sentence_count"] < 84


def test_export_without_corpus_holds_no_canary(
    tmp_path, run_command, train_command, data_directory, tiny_encoder_directory
):
    directory = tmp_path / "canarypath"
    encoder_directory = shutil.copytree(tiny_encoder_directory, directory / "encoder")
    record = {"text": "Canaryname left.", "entities": [{"start": 0, "end": 10, "label": "PER", "kb_id": "canaryid"}]}
    converted = run_command("convert", data_directory / "train.conll", "--to", "jsonl").stdout
    (directory / "train.jsonl").write_text(converted + json.dumps(record) + "\n")
    (directory / "corpus.txt").write_text("Ines knows the canarypassage\n")
    (directory / "names.txt").write_text("Canarytown\tLOC\n")
    options = [
        "--dev",
        data_directory / "dev.conll",
        "--corpus",
        directory / "corpus.txt",
        "--gazetteer",
        directory / "names.txt",
    ]
    options += [
        "--encoder",
        encoder_directory,
        "--retrieval-encoder",
        encoder_directory,
        "--retrieval",
        "bertscore-perplexity",
    ]
    assert train_command(*options, train=directory / "train.jsonl").returncode == 0
    assert (
        run_command("export", tmp_path / "model", "--output", tmp_path / "shared", "--without-corpus").returncode == 0
    )

    def read_all_bytes(name):
        return b"".join(path.read_bytes().lower() for path in (tmp_path / name).rglob("*") if path.is_file())

    for canary in (b"canarypath", b"canaryname", b"canaryid", b"canarypassage", b"canarytown"):
        assert canary in read_all_bytes("model")
    assert b"canary" not in read_all_bytes("shared")
    arguments = ["tag", tmp_path / "shared", "--text", "Omar left.", "--include-contexts"]
    assert json.loads(run_command(*arguments).stdout)["contexts"] == []
    assert json.loads(run_command(*arguments, "--corpus", data_directory / "corpus.txt").stdout)["contexts"]


def test_coverage_counts_entities_in_the_corpus_and_the_gazetteer(tmp_path, run_command):
    sentences = [f"We\tO\nsaw\tO\n{name}\tB-LOC\n" for name in ("Cork", "Oslo", "Lisbon", "Berlin")]
    (tmp_path / "data.conll").write_text("\n".join(sentences))
    (tmp_path / "corpus.txt").write_text("The port of cork is old and busy\nWe saw Oslo!\n")
    (tmp_path / "names.txt").write_text("Lisbon\n")
    options = ["--corpus", tmp_path / "corpus.txt", "--gazetteer", tmp_path / "names.txt", "--json"]
    report = json.loads(run_command("coverage", tmp_path / "data.conll", *options).stdout)
    assert [report[key] for key in ("entities", "in_corpus", "in_contexts", "in_gazetteer", "in_either")] == [
        4,
        0.25,
        0.25,
        0.25,
        0.5,
    ]
    assert [example["entity"] for example in report["missing_examples"]] == ["Oslo", "Berlin"]


def test_help_does_not_import_torch():
    code = "import sys, sidelight, sidelight.cli.main as main; main.create_application(); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
