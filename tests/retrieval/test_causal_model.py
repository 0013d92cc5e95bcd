import shutil

import pytest
import torch
import transformers

from sidelight import SidelightError, load_tagger, train_tagger
from sidelight.encoder.hardware import select_hardware
from sidelight.encoder.tokenizer import load_tokenizer
from sidelight.retrieval.language_model import load_causal_model

HARDWARE = select_hardware("cpu", "fp32")


@pytest.fixture(scope="module")
def causal_directory(tmp_path_factory, tiny_encoder_directory):
    directory = tmp_path_factory.mktemp("tiny-gpt")
    for name in ("vocab.txt", "tokenizer_config.json"):
        shutil.copy(tiny_encoder_directory / name, directory)
    vocabulary_size = len((directory / "vocab.txt").read_text(encoding="utf-8").splitlines())
    config = transformers.GPT2Config(
        vocab_size=vocabulary_size, n_positions=16, n_embd=16, n_layer=1, n_head=2, bos_token_id=2, eos_token_id=3
    )
    config.tokenizer_class = "BertTokenizer"
    torch.manual_seed(0)
    transformers.GPT2LMHeadModel(config).save_pretrained(directory)
    return directory


def test_perplexities_equal_the_loss_of_transformers(causal_directory):
    texts = ["Omar swam .", "We met Lena in Oslo today .", ""]
    reference = transformers.GPT2LMHeadModel.from_pretrained(causal_directory)
    sequences = [torch.tensor([[2, *ids, 3]]) for ids in load_tokenizer(causal_directory).encode_texts(texts)]
    expected = [reference(ids, labels=ids).loss.item() for ids in sequences]
    model = load_causal_model(str(causal_directory), HARDWARE)
    assert model.compute_log_perplexities(texts) == pytest.approx(expected, abs=1e-5)


def test_a_text_is_scored_beyond_the_model_window(causal_directory):
    model = load_causal_model(str(causal_directory), HARDWARE)
    first, second = model.compute_log_perplexities(["Omar swam " * 20 + "Cork", "Omar swam " * 20 + "Oslo"])
    assert first != second


def test_fine_tuning_is_repeatable_and_favours_the_training_text(causal_directory):
    texts = ["Omar swam .", "Cork is wet ."]
    before = load_causal_model(str(causal_directory), HARDWARE).compute_log_perplexities(texts)
    after, repeated = (
        load_causal_model(str(causal_directory), HARDWARE).fit(texts[:1] * 320).compute_log_perplexities(texts)
        for _ in range(2)
    )
    assert after.tolist() == repeated.tolist()
    assert after[0] - before[0] < min(0, after[1] - before[1])


def test_a_tagger_stores_its_causal_model_without_pickles_or_paths(
    causal_directory, data_directory, tiny_encoder_directory, tmp_path
):
    source, directory = shutil.copytree(causal_directory, tmp_path / "private-name"), tmp_path / "model"
    settings = {"encoder": str(tiny_encoder_directory), "retrieval_encoder": str(tiny_encoder_directory), "epochs": 1}
    settings |= {"corpus": data_directory / "corpus.txt", "retrieval": "bertscore-perplexity", "alpha": 0}
    with pytest.raises(SidelightError, match="not a causal language model"):
        train_tagger(
            data_directory / "train.conll", output_directory=directory, language_model=settings["encoder"], **settings
        )
    train_tagger(data_directory / "train.conll", output_directory=directory, language_model=source, **settings)
    shutil.rmtree(source)
    tagger = load_tagger(directory)
    retriever = tagger.model.retriever
    passages = list(retriever.corpus.iterate_texts())
    retriever.language_model._score_texts = None  # The stored perplexities must suffice.
    expected = passages[retriever.language_model.compute_log_perplexities(passages).argmin()]
    assert tagger.tag_texts(["Omar swam."])[0].sentences[0].contexts[0].text == expected
    assert {path.suffix for path in directory.rglob("language-model/*")} == {".json", ".safetensors", ".txt"}
    assert not any("private-name" in path.read_text() for path in directory.rglob("*.json"))
