import json
from unittest.mock import Mock

import numpy as np
import pytest
import torch

from sidelight import Document, Entity, SidelightError, distill_tagger, load_tagger
from sidelight.gazetteer import Gazetteer, GazetteerEntry
from sidelight.training.distillation import transfer_set
from sidelight.training.distillation.labelling import LabelledChunk, build_student_examples, label_passages
from sidelight.training.distillation.selection import rank_passages
from sidelight.training.loop import Trainer

NAMES = ["Ines", "Tomas", "Maria Lopez", "Ines Okoro", "Omar", "Lena"]
PLACES = ["Cork", "Berlin", "La Paz", "Lisbon", "San Remo", "Oslo"]


@pytest.fixture(scope="module")
def arguments(tmp_path_factory, trained_model_directory, tiny_encoder_directory):
    path = tmp_path_factory.mktemp("unlabelled") / "corpus.txt"
    templates = ["{} left {} .", "{} lives in {} .", "We met {} in {} today ."]
    path.write_text("\n".join(item.format(name, place) for item in templates for name in NAMES for place in PLACES))
    return {
        "model": trained_model_directory,
        "corpus": path,
        "encoder": tiny_encoder_directory,
        "epochs": 8,
        "batch_size": 8,
        "learning_rate": 3e-3,
        "head_learning_rate": 1e-2,
        "device": "cpu",
        "precision": "fp32",
    }


def test_student_without_gold_data_finds_the_entities_of_its_teacher(tmp_path, arguments):
    result = distill_tagger(**arguments, output_directory=tmp_path / "student")
    (document,) = result.tagger.tag_texts(["Maria Lopez lives in San Remo."])
    assert [(entity.text, entity.label) for entity in document.entities] == [
        ("Maria Lopez", "PER"),
        ("San Remo", "LOC"),
    ]
    assert result.student.agreement > 0.9
    assert not result.tagger.model.retriever.corpus
    assert "model-labelled" in (tmp_path / "student" / "README.md").read_text()


def test_command_compares_both_models_on_the_dev_set(tmp_path, run_command, arguments, data_directory):
    (tmp_path / "config.toml").write_text("epochs = 1\n")
    result = run_command(
        *("distill", arguments["model"], "--corpus", arguments["corpus"], "--encoder", arguments["encoder"]),
        *("--train", data_directory / "train.conll", "--dev", data_directory / "dev.conll", "--json"),
        *("--config", tmp_path / "config.toml", "--minutes", "0.001", "--output", tmp_path / "student"),
    )
    figures, summary = json.loads(result.stdout), load_tagger(tmp_path / "student").model.summary
    assert figures["teacher"]["dev_f1"] > 0.9
    assert figures["student"]["dev_f1"] == pytest.approx(summary["dev_f1"])
    assert summary["sentence_count"] == 84


def test_resumed_run_labels_nothing_again_and_has_the_same_weights(tmp_path, monkeypatch, arguments):
    arguments = arguments | {"epochs": 1, "checkpoint_interval_seconds": 0}
    expected = distill_tagger(**arguments, output_directory=tmp_path / "unbroken").tagger.model.network.state_dict()
    run_step = Trainer.run_step

    def run_three_steps(trainer, *values):
        if trainer._state.progress.step == 3:
            raise KeyboardInterrupt
        run_step(trainer, *values)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "run_step", run_three_steps)
        distill_tagger(**arguments, output_directory=tmp_path / "resumed")
    monkeypatch.setattr(transfer_set, "label_passages", None)
    result = distill_tagger(**arguments, output_directory=tmp_path / "resumed", resume=True)
    torch.testing.assert_close(result.tagger.model.network.state_dict(), expected, rtol=0, atol=0)


def test_student_stores_and_links_with_the_gazetteer_of_its_teacher(tmp_path, arguments):
    (tmp_path / "names.csv").write_text("name,label,id,mode\nCork,LOC,Q36647,\nZog,PER,,forced\n")
    student = distill_tagger(
        **arguments, gazetteer=tmp_path / "names.csv", output_directory=tmp_path / "student"
    ).tagger
    (document,) = student.tag_texts(["Zog lives in Cork."])
    assert [(entity.text, entity.kb_id) for entity in document.entities] == [("Zog", None), ("Cork", "Q36647")]
    assert student.model.settings.has_gazetteer_flags
    assert "2 gazetteer names" in (tmp_path / "student" / "README.md").read_text()


@pytest.mark.parametrize(("has_gazetteer_input", "expected_count"), [(True, 1), (False, 0)])
def test_resumed_student_has_the_gazetteer_of_its_checkpoint(
    tmp_path, monkeypatch, arguments, has_gazetteer_input, expected_count
):
    (tmp_path / "names.csv").write_text("name,label\nCork,LOC\n")
    arguments = arguments | {"epochs": 1, "gazetteer": tmp_path / "names.csv", "output_directory": tmp_path / "student"}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "run_step", Mock(side_effect=KeyboardInterrupt))
        distill_tagger(**arguments)
    if not has_gazetteer_input:  # As 0.3.0 wrote it.
        job_path = tmp_path / "student" / "checkpoint" / "job.json"
        job = json.loads(job_path.read_text())
        del job["inputs"]["the student's gazetteer"]
        job_path.write_text(json.dumps(job))
    assert len(distill_tagger(**arguments, resume=True).tagger.model.gazetteer) == expected_count


def test_gold_labels_that_the_teacher_lacks_are_rejected(tmp_path, arguments, data_directory):
    path = tmp_path / "train.conll"
    path.write_text((data_directory / "train.conll").read_text().replace("-LOC", "-CITY"))
    with pytest.raises(SidelightError, match="CITY, which the teacher lacks"):
        distill_tagger(**arguments, train=path, output_directory=tmp_path / "student")


def test_forced_and_blocked_names_reach_the_targets(tmp_path, trained_model_directory):
    (tmp_path / "names.csv").write_text("name,label,mode\nInes,,blocked\ntoday,LOC,forced\n")
    teacher = load_tagger(trained_model_directory, gazetteer=tmp_path / "names.csv")
    label_passages(teacher, ["It is wet. We met Ines in Cork today."]).save(tmp_path / "chunk.safetensors")
    example = build_student_examples(LabelledChunk.load(tmp_path / "chunk.safetensors"), teacher.model)[-1]
    tags = [teacher.model.tag_set.tags[index] for index in example.teacher_emissions.argmax(axis=1)]
    assert tags == ["O", "O", "O", "O", "B-LOC", "B-LOC", "O"]


def test_passages_like_those_with_entities_come_first():
    entity = Entity(0, 6, "asthma", "Disease", 0.99)
    labelled = [Document("asthma is a chronic disease", (entity,)), Document("the match ended in a draw")]
    texts = ["the match ended late"] * 50 + ["gout is a chronic disease"] * 50
    order = rank_passages(texts, labelled, [], Gazetteer(), np.random.default_rng(0))
    assert (order[:40] >= 50).mean() >= 0.9
    order = rank_passages(texts, [], [], Gazetteer([GazetteerEntry("gout")]), np.random.default_rng(0))
    assert (order[:40] >= 50).mean() > 0.7


def test_encoder_that_lacks_the_script_is_rejected_before_labelling(tmp_path, arguments):
    (tmp_path / "greek.txt").write_text("".join(f"Η Αθήνα έχει {count} πλατείες\n" for count in range(20)))
    with pytest.raises(SidelightError, match="unknown tokens"):
        distill_tagger(**arguments | {"corpus": tmp_path / "greek.txt"}, output_directory=tmp_path / "student")
