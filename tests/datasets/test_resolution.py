import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pooch
import pytest

from sidelight import SidelightError, read_documents, train_tagger
from sidelight.datasets import DATASETS, resolution, resolve_dataset_path, resolve_dev_path, set_data_directory
from sidelight.datasets.catalog import SPLITS, NamedDataset

TEST_TEXT = "Omar\tB-PER\nswam\tO\n"


@pytest.fixture(autouse=True)
def isolate_environment(monkeypatch, tmp_path):
    monkeypatch.setattr(resolution, "BASE_URL", "unreachable://")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv(resolution.DATA_DIRECTORY_VARIABLE, raising=False)
    monkeypatch.chdir(tmp_path)
    set_data_directory(None)
    yield
    set_data_directory(None)


@pytest.fixture
def toy_directory(monkeypatch, tmp_path, data_directory):
    """A data directory with the named dataset `toy`."""
    (tmp_path / "data/toy").mkdir(parents=True)
    contents = [(data_directory / name).read_bytes() for name in ("train.conll", "dev.conll")] + [TEST_TEXT.encode()]
    files = {}
    for split, content in zip(SPLITS, contents, strict=True):
        (tmp_path / "data/toy" / f"{split}.tsv").write_bytes(content)
        files[split] = f"{split}.tsv", hashlib.sha256(content).hexdigest()
    monkeypatch.setitem(DATASETS, "toy", NamedDataset("Toy", "news", "toy", files))
    return tmp_path / "data"


@pytest.fixture
def requested_paths(monkeypatch, toy_directory):
    paths = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            paths.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=toy_directory)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(resolution, "BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield paths
        server.shutdown()


def test_a_split_is_downloaded_once_and_again_if_damaged(requested_paths):
    assert [document.text for document in read_documents("toy:test")] == ["Omar swam"]
    path = resolve_dataset_path("TOY", "test")
    assert requested_paths == ["/toy/test.tsv"]
    path.write_text("damaged")
    assert resolve_dataset_path("toy:test").read_text() == TEST_TEXT


def test_a_failed_download_leaves_no_file(requested_paths, toy_directory, tmp_path):
    (toy_directory / "toy/train.tsv").write_text(TEST_TEXT)
    (toy_directory / "toy/dev.tsv").unlink()
    with pytest.raises(SidelightError, match="does not match its checksum"):
        resolve_dataset_path("toy")
    with pytest.raises(SidelightError, match="HTTPError.*--data-directory"):
        resolve_dataset_path("toy:dev")
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_data_directory_is_verified_and_never_falls_back_to_a_download(requested_paths, toy_directory, monkeypatch):
    monkeypatch.setenv(resolution.DATA_DIRECTORY_VARIABLE, str(toy_directory))
    (toy_directory / "toy/train.tsv").write_text(TEST_TEXT)
    (toy_directory / "toy/dev.tsv").unlink()
    for name, message in [("toy", "checksum"), ("toy:dev", "does not exist"), ("toy:valid", "toy:dev")]:
        with pytest.raises(SidelightError, match=message):
            resolve_dataset_path(name)
    assert resolve_dataset_path("toy:test") == toy_directory / "toy/test.tsv"
    assert not requested_paths


def test_existing_data_outranks_a_name_but_another_directory_does_not(toy_directory):
    set_data_directory(toy_directory)
    Path("toy").write_text("Lena\tB-PER\n")
    assert [document.text for document in read_documents("toy")] == ["Lena"]
    assert resolve_dev_path([Path("toy")], None) is None
    Path("toy").unlink()
    Path("toy").mkdir()
    assert len(list(read_documents("toy"))) == 84


def test_each_command_reads_the_split_that_it_calls_for(run_command, toy_directory, trained_model_directory):
    def run(*arguments):
        result = run_command(*arguments, "--data-directory", toy_directory)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    assert run("inspect", "toy", "--json")[0]["sentences"] == 84
    assert len(run("convert", "toy:dev", "--to", "jsonl")) == 49
    assert run("coverage", "toy:test", "--corpus", "toy", "--json")[0]["in_corpus"] == 1
    assert [record["text"] for record in run("tag", trained_model_directory, "toy")] == ["Omar swam"]
    assert run("score", "toy", "toy", "--json")[0]["micro"]["correct"] == 1
    assert run("evaluate", trained_model_directory, "toy", "--json")[0]["micro"]["gold"] == 1


def test_training_on_a_name_uses_its_dev_split(toy_directory, tiny_encoder_directory):
    set_data_directory(toy_directory)
    tagger = train_tagger("toy", output_directory="model", encoder=str(tiny_encoder_directory), epochs=1)
    assert tagger.model.summary["sentence_count"] == 84
    assert resolve_dev_path([Path("toy")], None) == toy_directory / "toy/dev.tsv"
    assert resolve_dev_path([Path("toy:dev")], None) is None


@pytest.mark.parametrize("name", DATASETS)
def test_checksums_are_those_of_the_published_files(shared_directory, name):
    set_data_directory(shared_directory / "datasets")
    assert len({resolve_dataset_path(name, split) for split in SPLITS}) == 3
