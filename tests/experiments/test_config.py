from pathlib import Path

import pytest

from sidelight.datasets import set_data_directory
from sidelight.experiments.config import read_config
from sidelight.experiments.study import resolve_study

CONFIG_DIRECTORY = Path(__file__).resolve().parents[2] / "configs"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds =", "seed_list =", "seed_list: this is not a setting. Use seeds."),
        ("seeds = [0, 1]", "epochs = 2", "Write it as training.epochs"),
        ("seeds = [0, 1]", "seeds = [0, 0]", "seeds: [0, 0] is not valid"),
        ("0.9]", "9]", "alphas: 9 is not valid"),
        ('"cl-kl"', '"clkl"', "methods: 'clkl' is not valid"),
        ("epochs = 3", "epochs = 0", "training.epochs: 0 is not valid"),
        ("epochs = 3", "seed = 3", "training.seed: the experiment sets this for each run. Use seeds"),
        ("epochs = 3", "epochs =", "not valid TOML"),
        ('test = "test.conll"', "", "datasets.<b>toy|.test: the key is missing"),
        ('test = "test.conll"', 'test = "corpus.txt"', "datasets.<b>toy|.test: "),
        ('dev = "dev.conll"', 'dev = "missing.conll"', "datasets.<b>toy|.dev: "),
        ('dev = "dev.conll"', "training.batch_size = -1", "datasets.<b>toy|.training.batch_size: -1"),
        ('train = "train.conll"', "", "is not a named dataset"),
        ('"corpus.txt"', '"missing.txt"', "corpus: "),
        ('encoders = ["encoder"]', 'encoders = ["."]', "encoders: "),
        ("seeds = [0, 1]", "encoder_layers = 3", "encoder_layers: "),
        ("seeds = [0, 1]", "retrieval_layer = 3", "retrieval_layer: "),
        ("seeds = [0, 1]", 'language_model = "encoder"', "language_model: "),
    ],
)
def test_an_error_names_its_key_before_anything_is_written(run_command, config_path, tmp_path, old, new, message):
    path = config_path.with_name("changed.toml")
    path.write_text(config_path.read_text().replace(old, new))
    result = run_command("experiment", path, "--output", tmp_path / "output")
    assert result.returncode == 2
    assert message in result.stderr
    assert not (tmp_path / "output").exists()


def test_overrides_outrank_dataset_tables():
    (config,) = read_config(CONFIG_DIRECTORY / "paper.toml", ["training.epochs=1", 'encoders=["other"]'], ["wnut17"])
    settings = config.validate_settings()
    assert settings.encoders == ["other"]
    assert (settings.training.epochs, settings.training.batch_size, settings.training.temperature) == (1, 4, 0.3)


@pytest.mark.parametrize("path", sorted(CONFIG_DIRECTORY.glob("*.toml")), ids=lambda path: path.name)
def test_the_shipped_configurations_are_valid(path):
    names = [config.validate_settings().source or config.name for config in read_config(path)]
    assert names == ["ncbi", "wnut17"]


def test_the_own_domain_is_removed_from_the_corpus(shared_directory):
    set_data_directory(shared_directory / "datasets")
    overrides = ["remove_own_domain=true", "coverage_only=true", 'methods=["random"]']
    (config,) = read_config(CONFIG_DIRECTORY / "paper.toml", overrides, ["wnut17"])
    study = resolve_study(config, config.validate_settings(), allow_pickle=False)
    assert [path.parent.name for path in study.corpus_paths] == ["ncbi", "conllpp", "bc5cdr"]


def test_a_directory_of_other_files_is_refused(run_command, config_path, tmp_path):
    (tmp_path / "report.md").write_text("mine")
    result = run_command("experiment", config_path, "--output", tmp_path)
    assert result.returncode == 2
    assert "is not an experiment" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["report.md"]
