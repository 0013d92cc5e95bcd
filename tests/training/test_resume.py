import errno
import signal
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

from sidelight import SidelightError, load_tagger, train_tagger
from sidelight.training.checkpoint import TrainingState
from sidelight.training.loop import Trainer

requires_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture
def arguments(data_directory, tiny_encoder_directory):
    return {
        "train": data_directory / "train.conll",
        "dev": data_directory / "dev.conll",
        "corpus": data_directory / "corpus.txt",
        "encoder": str(tiny_encoder_directory),
        "epochs": 3,
        "batch_size": 16,
        "checkpoint_interval_seconds": 0,
    }


def read_weights(model_directory):
    (path,) = model_directory.glob("model-*/weights.safetensors")
    return load_file(path)


def assert_same_weights(first_directory, second_directory):
    torch.testing.assert_close(read_weights(first_directory), read_weights(second_directory), rtol=0, atol=0)


def train_until_failure(monkeypatch, owner, method_name, call_count, error, **arguments):
    original, calls = getattr(owner, method_name), []

    def call_or_fail(*values):
        calls.append(None)
        if len(calls) > call_count:
            raise error
        return original(*values)

    with monkeypatch.context() as patch, pytest.raises(type(error)):
        patch.setattr(owner, method_name, call_or_fail)
        train_tagger(**arguments)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=requires_cuda)])
@pytest.mark.parametrize("step_count", [0, 6, 14])
def test_resumed_run_has_the_weights_of_an_unbroken_run(tmp_path, monkeypatch, arguments, device, step_count):
    arguments["device"] = device
    train_tagger(**arguments, output_directory=tmp_path / "unbroken")
    arguments["output_directory"] = tmp_path / "resumed"
    train_until_failure(monkeypatch, Trainer, "run_step", step_count, KeyboardInterrupt(), **arguments)
    train_tagger(**arguments, resume=True)
    assert_same_weights(tmp_path / "unbroken", tmp_path / "resumed")
    assert not (tmp_path / "resumed" / "checkpoint").exists()


def test_full_disk_keeps_the_finished_model_and_the_run_resumes(tmp_path, monkeypatch, arguments):
    train_tagger(**arguments, seed=1, output_directory=tmp_path / "unbroken")
    arguments["output_directory"] = tmp_path / "model"
    fingerprint = train_tagger(**arguments).fingerprint
    error = OSError(errno.ENOSPC, "No space left on device")
    train_until_failure(monkeypatch, TrainingState, "save", 4, error, **arguments, seed=1, overwrite=True)
    assert load_tagger(tmp_path / "model").fingerprint == fingerprint
    train_tagger(**arguments, seed=1, resume=True)
    assert_same_weights(tmp_path / "unbroken", tmp_path / "model")


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_killed_command_resumes(tmp_path, run_command, arguments):
    config_path = tmp_path / "config.toml"
    config_path.write_text("checkpoint_interval_seconds = 0\nepochs = 6\n")
    command = ["train", arguments["train"], "--encoder", arguments["encoder"], "--config", config_path, "--output"]
    assert run_command(*command, tmp_path / "unbroken").returncode == 0
    with subprocess.Popen([sys.executable, "-m", "sidelight", *command, tmp_path / "killed"]) as process:
        while not (tmp_path / "killed" / "checkpoint" / "state.safetensors").exists() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert "--resume" in run_command(*command, tmp_path / "killed").stderr
    assert "Resuming" in run_command(*command, tmp_path / "killed", "--resume").stderr
    assert_same_weights(tmp_path / "unbroken", tmp_path / "killed")


def test_resume_rejects_changed_settings_and_data(tmp_path, monkeypatch, arguments):
    arguments["output_directory"] = tmp_path / "model"
    train_until_failure(monkeypatch, Trainer, "run_step", 2, KeyboardInterrupt(), **arguments)
    with pytest.raises(SidelightError, match="epochs changed"):
        train_tagger(**arguments | {"epochs": 4}, resume=True)
    with pytest.raises(SidelightError, match="the corpus changed"):
        train_tagger(**arguments | {"corpus": arguments["dev"]}, resume=True)
    assert (tmp_path / "model" / "checkpoint" / "state.safetensors").exists()


def test_finished_model_is_never_overwritten_unasked(tmp_path, arguments):
    arguments["output_directory"] = tmp_path / "model"
    fingerprint = train_tagger(**arguments).fingerprint
    assert train_tagger(**arguments, resume=True).fingerprint == fingerprint
    for options in [{}, {"resume": True, "seed": 1}]:
        with pytest.raises(SidelightError, match="--overwrite"):
            train_tagger(**arguments, **options)
    (tmp_path / "model" / "notes.txt").write_text("mine")
    assert train_tagger(**arguments, overwrite=True).fingerprint != fingerprint
    assert len(list((tmp_path / "model").glob("model-*"))) == 1
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"


def test_overwrite_refuses_a_directory_of_other_files(tmp_path, arguments):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SidelightError, match="not a Sidelight model"):
        train_tagger(**arguments, output_directory=tmp_path, overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@requires_cuda
@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_cuda_finds_the_entities_of_the_cpu(trained_model_directory, precision):
    texts = ["Ines left Cork.", "We met Maria Lopez in La Paz today."]
    (expected, actual) = (
        [
            [(entity.start, entity.end, entity.label) for entity in document.entities]
            for document in tagger.tag_texts(texts)
        ]
        for tagger in (
            load_tagger(trained_model_directory, device="cpu", precision="fp32"),
            load_tagger(trained_model_directory, device="cuda", precision=precision),
        )
    )
    assert actual == expected
    assert all(expected)
