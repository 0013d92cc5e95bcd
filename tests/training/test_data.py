import json

import pytest
import transformers

from sidelight import ReadOptions, load_tagger, train_tagger
from sidelight.encoder.hardware import select_hardware
from sidelight.gazetteer import Gazetteer
from sidelight.training.config import TrainingConfig
from sidelight.training.dataset import read_dataset
from sidelight.training.examples import build_examples
from sidelight.training.initialization import create_model

QUICK_SETTINGS = {"learning_rate": 3e-3, "head_learning_rate": 1e-2, "device": "cpu"}


def write_records(path, records):
    lines = [json.dumps({"text": text, "label": spans}) for text, spans in records]
    path.write_text("\n".join(lines))
    return path


def test_held_out_documents_share_no_duplicate_and_no_rare_label(tmp_path):
    records = [
        (f"Cork has {index % 40} bridges. It rains{'!' * (index // 40)}", [[0, 4, "LOC"]]) for index in range(80)
    ]
    records += [(f"Thing {index}", [[0, 5, f"RARE{index}"]]) for index in range(20)]
    dataset = read_dataset([write_records(tmp_path / "data.jsonl", records)], None, ReadOptions(), 0)
    assert (len(dataset.train), len(dataset.dev), len(dataset.labels)) == (90, 10, 21)
    assert {item.text.rstrip("!") for item in dataset.dev}.isdisjoint(item.text.rstrip("!") for item in dataset.train)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("A preCorkian tale.", 5, 9),
        ("We read Go. Home today.", 8, 16),
        ("東京に行く。", 1, 2),
        ("東\u200b京に行く。", 1, 2),
        ("a " * 999 + "San Remo b", 1998, 2006),
    ],
    ids=["inside-word", "across-sentences", "japanese", "invisible", "long-sentence"],
)
def test_gold_span_is_kept_in_the_training_tags(tmp_path, tiny_encoder_directory, text, start, end):
    path = write_records(tmp_path / "data.jsonl", [(text, [[start, end, "X"]])] + [("It rained today.", [])] * 10)
    dataset = read_dataset([path], path, ReadOptions(), 0)
    config = TrainingConfig(encoder=str(tiny_encoder_directory))
    model = create_model(dataset, config, Gazetteer(), [], select_hardware("cpu"), allow_pickle=False)
    offsets = [
        (example.features.text.spans[span.start][0], example.features.text.spans[span.end - 1][1])
        for example in build_examples(dataset.train, model)
        for span in model.tag_set.decode_spans(example.tags)
    ]
    assert offsets == [(start, end)]


@pytest.mark.parametrize("settings", [{"tag_scheme": "bioes"}, {"precision": "bf16"}], ids=str)
def test_japanese_is_learned_without_spaces(tmp_path, tiny_encoder_directory, settings):
    texts = ["東京に行く。", "大阪に住む。", "東京で住む。", "大阪を行く。"] * 3
    path = write_records(tmp_path / "data.jsonl", [(text, [[0, 2, "地名"]]) for text in texts])
    options = {"encoder": tiny_encoder_directory, "epochs": 8, **QUICK_SETTINGS, **settings}
    (document,) = train_tagger(path, dev=path, output_directory=tmp_path / "model", **options).tag_texts(
        ["大阪に行く。東京に住む。"]
    )
    assert [(entity.start, entity.text, entity.label) for entity in document.entities] == [
        (0, "大阪", "地名"),
        (6, "東京", "地名"),
    ]


def test_other_architecture_trains_and_reloads(tmp_path, data_directory, tiny_encoder_directory):
    sizes = {"embedding_size": 16, "hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    transformers.set_seed(0)
    transformers.ElectraModel(transformers.ElectraConfig(300, num_hidden_layers=1, **sizes)).save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(tiny_encoder_directory).save_pretrained(tmp_path)
    options = {"encoder": tmp_path, "epochs": 6, "corpus": data_directory / "corpus.txt", "consistency_weight": 1.0}
    train_tagger(data_directory / "train.conll", output_directory=tmp_path / "model", **options, **QUICK_SETTINGS)
    (document,) = load_tagger(tmp_path / "model").tag_texts(["Omar left Oslo."])
    assert [(entity.text, entity.label) for entity in document.entities] == [("Omar", "PER"), ("Oslo", "LOC")]


def test_contexts_of_a_clner_file_decide_the_label(tmp_path, tiny_encoder_directory):
    blocks = [f"Cork B-{label}\nswam O\n<EOS> B-X\n{word} B-X\n" for label, word in [("PER", "Omar"), ("LOC", "Oslo")]]
    (path := tmp_path / "data.txt").write_text("\n".join(blocks * 16))
    options = {"encoder": tiny_encoder_directory, "epochs": 25, "context_dropout": 0.0, **QUICK_SETTINGS}
    assert train_tagger(path, dev=path, output_directory=tmp_path / "model", **options).model.summary["dev_f1"] == 1


def test_auto_drops_a_corpus_that_does_not_help(tmp_path, run_command, data_directory, tiny_encoder_directory):
    (tmp_path / "config.toml").write_text("learning_rate = 3e-3\nhead_learning_rate = 1e-2\nepochs = 8\n")
    (tmp_path / "corpus.txt").write_text("Preheat the oven\nStir the sauce slowly\n")
    options = ["--dev", data_directory / "dev.conll", "--corpus", tmp_path / "corpus.txt"]
    options += [
        "--encoder",
        tiny_encoder_directory,
        "--config",
        tmp_path / "config.toml",
        "--output",
        tmp_path / "model",
    ]
    assert "does not help" in run_command("train", data_directory / "train.conll", *options).stderr
    assert not load_tagger(tmp_path / "model").model.retriever.corpus
