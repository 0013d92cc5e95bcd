import shutil

import pytest

from sidelight.datasets import set_data_directory

CONFIG_TEXT = """
corpus = ["corpus.txt", "train.conll"]
encoders = ["encoder"]
retrieval_encoder = "encoder"
methods = ["none", "bertscore", "cl-kl", "equation-1"]
alphas = [0.1, 0.9]
seeds = [0, 1]

[training]
epochs = 3
batch_size = 16
learning_rate = 3e-3
head_learning_rate = 1e-2

[datasets."<b>toy|"]
train = "train.conll"
dev = "dev.conll"
test = "test.conll"
"""


@pytest.fixture(scope="session")
def config_path(tmp_path_factory, data_directory, tiny_encoder_directory):
    """A configuration of a user's own files, whose dataset name and first test sentence hold markup."""
    directory = tmp_path_factory.mktemp("experiment") / "inputs"
    shutil.copytree(data_directory, directory)
    shutil.copytree(tiny_encoder_directory, directory / "encoder")
    marked_sentence = "Omar\tB-PER\n<script>\tO\n![x](y)\tO\n\n"
    (directory / "test.conll").write_text(marked_sentence + (directory / "dev.conll").read_text())
    (directory / "experiment.toml").write_text(CONFIG_TEXT)
    return directory / "experiment.toml"


@pytest.fixture(autouse=True)
def reset_data_directory():
    yield
    set_data_directory(None)
