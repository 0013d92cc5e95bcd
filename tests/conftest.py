import itertools
import json
import random
import string
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_directory():
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not (directory / "datasets").is_dir():
        pytest.skip("../shared is absent")
    return directory


@pytest.fixture
def run_command(monkeypatch, capsys):
    """Return a function that runs the command line in this process and returns a CompletedProcess."""
    from sidelight.cli.main import run_application

    def run(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["sidelight", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            run_application()
        output = capsys.readouterr()
        return subprocess.CompletedProcess(sys.argv, exit_info.value.code or 0, output.out, output.err)

    return run


PERSON_NAMES = ["Ines", "Tomas", "Maria Lopez", "Ines Okoro", "Omar", "Lena"]
LOCATION_NAMES = ["Cork", "Berlin", "La Paz", "Lisbon", "San Remo", "Oslo"]
SENTENCE_TEMPLATES = [
    "PER left LOC .",
    "PER lives in LOC .",
    "We met PER in LOC today .",
    "They flew to LOC .",
    "PER swam .",
    "LOC is wet .",
    "It rained today .",
]


def generate_tagged_sentences(count, seed):
    """Return sentences as lists of (word, tag)."""
    generator = random.Random(seed)
    sentences = []
    for template in itertools.islice(itertools.cycle(SENTENCE_TEMPLATES), count):
        rows = []
        for token in template.split():
            names = {"PER": PERSON_NAMES, "LOC": LOCATION_NAMES}.get(token)
            words = generator.choice(names).split() if names else [token]
            rows += [(word, f"{'I' if index else 'B'}-{token}" if names else "O") for index, word in enumerate(words)]
        sentences.append(rows)
    return sentences


@pytest.fixture(scope="session")
def data_directory(tmp_path_factory):
    """A directory with train.conll, dev.conll and corpus.txt."""
    directory = tmp_path_factory.mktemp("data")
    for name, count, seed in [("train.conll", 84, 0), ("dev.conll", 49, 1)]:
        blocks = ["".join(f"{word}\t{tag}\n" for word, tag in rows) for rows in generate_tagged_sentences(count, seed)]
        (directory / name).write_text("\n".join(blocks))
    passages = [f"{name} is a singer who tours each summer" for name in PERSON_NAMES]
    passages += [f"The city of {name} has an old harbour" for name in LOCATION_NAMES]
    (directory / "corpus.txt").write_text("\n".join(passages) + "\n")
    return directory


@pytest.fixture(scope="session")
def tiny_encoder_directory(tmp_path_factory):
    """A cased BERT checkpoint with random weights, two layers and at most 64 subwords."""
    import torch
    import transformers

    directory = tmp_path_factory.mktemp("tiny-bert")
    characters = string.ascii_letters + string.digits + string.punctuation + "東京大阪にはをで行住むく。"
    words = " ".join(PERSON_NAMES + LOCATION_NAMES + SENTENCE_TEMPLATES).split()
    special_tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    vocabulary = list(dict.fromkeys([*special_tokens, *characters, *(f"##{item}" for item in characters), *words]))
    (directory / "vocab.txt").write_text("\n".join(vocabulary) + "\n", encoding="utf-8")
    (directory / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": False}))
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=64,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(directory)
    return directory


@pytest.fixture(scope="session")
def trained_model_directory(tmp_path_factory, data_directory, tiny_encoder_directory):
    """A model with the labels PER and LOC and a corpus. It knows the names and templates above. Do not modify it."""
    from sidelight import train_tagger

    directory = tmp_path_factory.mktemp("trained") / "model"
    train_tagger(
        data_directory / "train.conll",
        dev=data_directory / "dev.conll",
        corpus=[data_directory / "corpus.txt"],
        output_directory=directory,
        encoder=str(tiny_encoder_directory),
        retrieval="bm25",
        epochs=8,
        learning_rate=3e-3,
        head_learning_rate=1e-2,
        device="cpu",
        precision="fp32",
    )
    return directory
