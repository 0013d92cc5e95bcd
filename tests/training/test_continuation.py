import json
import shutil

import numpy as np
import pytest
import torch

from sidelight import SidelightError, load_tagger, train_tagger
from sidelight.encoder.hardware import select_hardware
from sidelight.formats import ReadOptions
from sidelight.gazetteer import Gazetteer
from sidelight.inference import Tagger
from sidelight.training.config import TrainingConfig
from sidelight.training.continuation import build_continuation_examples
from sidelight.training.dataset import read_dataset
from sidelight.training.examples import select_epoch_examples
from sidelight.training.initialization import create_model

TEXTS = ["Maria Lopez lives in La Paz.", "Omar left today."]


@pytest.fixture
def new_path(tmp_path):
    """Sentences with the label DATE, whose mention `today` is unlabelled in the old training file."""
    path = tmp_path / "new.conll"
    template = "{}\tB-PER\n{}\tO\ntoday\tB-DATE\n.\tO\n\n"
    names, verbs = ["Ines", "Tomas", "Omar", "Lena"], ["left", "swam", "flew", "lives"]
    path.write_text("".join(template.format(name, verb) for name in names for verb in verbs))
    return path


def list_entities(tagger):
    return [[(entity.text, entity.label) for entity in document.entities] for document in tagger.tag_texts(TEXTS)]


def test_new_label_is_learned_and_old_labels_are_kept(tmp_path, trained_model_directory, data_directory, new_path):
    tagger = train_tagger(
        [data_directory / "train.conll", new_path],
        dev=new_path,
        init_from=trained_model_directory,
        output_directory=tmp_path / "model",
        learning_rate=3e-3,
        head_learning_rate=1e-2,
        epochs=12,
    )
    assert list_entities(tagger) == [
        [("Maria Lopez", "PER"), ("La Paz", "LOC")],
        [("Omar", "PER"), ("today", "DATE")],
    ]
    assert len(tagger.model.retriever.corpus) == 12


def test_extended_model_starts_unchanged_and_replays_seen_sentences(trained_model_directory, data_directory, new_path):
    initial, hardware = load_tagger(trained_model_directory, precision="fp32"), select_hardware("cpu", "fp32")
    dataset = read_dataset([data_directory / "train.conll", new_path], new_path, ReadOptions(), 0)
    model = create_model(dataset, TrainingConfig(), Gazetteer(), [], hardware, False, initial.model)
    assert list_entities(Tagger(model, hardware, Gazetteer(), "")) == list_entities(initial)
    examples = build_continuation_examples(dataset.train, model, initial.model, 0.25)
    assert [example.is_unannotated.sum() for example in examples] == [2] * 84 + [0] * 16
    epochs = [select_epoch_examples(examples, epoch, 0) for epoch in range(4)]
    assert [len(epoch) for epoch in epochs] == [21 + 16] * 4
    assert len({id(example) for epoch in epochs for example in epoch}) == 100


def test_encoder_option_is_rejected(tmp_path, trained_model_directory, new_path):
    with pytest.raises(SidelightError, match="Remove --encoder"):
        train_tagger(new_path, init_from=trained_model_directory, encoder="other", output_directory=tmp_path / "model")


def test_uncased_encoder_reads_letter_case_from_flags(tmp_path, tiny_encoder_directory):
    encoder_directory = shutil.copytree(tiny_encoder_directory, tmp_path / "uncased")
    (encoder_directory / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": True}))
    words = np.random.default_rng(0).choice(["left", "met", "wet", "Left", "Met", "Wet"], (40, 3))
    blocks = ["".join(f"{word}\t{'B-NAME' if word.istitle() else 'O'}\n" for word in row) for row in words]
    (tmp_path / "train.conll").write_text("\n".join(blocks))
    settings = {"encoder": encoder_directory, "epochs": 4, "head_learning_rate": 3e-2}
    tagger = train_tagger(tmp_path / "train.conll", output_directory=tmp_path / "model", **settings)
    (document,) = tagger.tag_texts(["wet Wet wet"])
    assert [(entity.start, entity.end) for entity in document.entities] == [(4, 7)]
    assert torch.count_nonzero(tagger.model.network.flag_embeddings[-3])


def test_held_out_documents_are_new_to_the_model(tmp_path, trained_model_directory, data_directory, new_path):
    old_path, record = data_directory / "train.conll", load_tagger(trained_model_directory).training_record
    dev = read_dataset([old_path, new_path], None, ReadOptions(), 0, record).dev
    assert {document.source for document in dev} == {str(new_path)}
    tagger = train_tagger(old_path, init_from=trained_model_directory, output_directory=tmp_path / "model", epochs=1)
    assert tagger.model.summary["sentence_count"] == 84
