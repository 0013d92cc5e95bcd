import numpy as np
import pytest

from sidelight import Document, SidelightError, load_tagger, read_documents
from sidelight.gazetteer import Gazetteer, GazetteerEntry
from sidelight.segmentation import Segmenter
from sidelight.training.sampling import pool, sample_documents
from sidelight.training.sampling.labelled_text import LabelledText
from sidelight.training.sampling.scoring import score_with_tagger

NUMBERED_TEXTS = [f"Sentence number {index} is here." for index in range(300)]


@pytest.fixture(scope="module")
def tagger(trained_model_directory):
    return load_tagger(trained_model_directory, device="cpu", precision="fp32")


def get_texts(documents):
    return [document.text for document in documents]


def build_pool(texts, min_size, max_size, seed=0):
    builder = pool.PoolBuilder("sentence", Segmenter(), LabelledText([], Segmenter(), None))
    return builder.build_pool(map(Document, texts), min_size, max_size, seed)


def test_duplicates_and_labelled_sentences_are_left_out(caplog):
    texts = ["It rains. We stay in.", "it RAINS !", "", " \n", "They don't go. Nobody came."]
    selected = sample_documents(texts, 9, exclude=["Hello there. THEY DO N'T GO ."])
    assert sorted(get_texts(selected)) == ["It rains.", "Nobody came.", "We stay in."]
    assert "only 3 distinct unlabelled sentences" in caplog.text


def test_sentence_records_its_position_in_the_document():
    document = Document("  It rains.\r\n\r\nWe 😀 stay in. Nobody came. ", id="report")
    selected = sample_documents([document], 3)
    assert sorted(item.id for item in selected) == ["report#1", "report#2", "report#3"]
    for item in selected:
        assert item.fields["document_id"] == "report"
        assert document.text[item.fields["document_offset"] :].startswith(item.text)


def test_tokenised_sentences_keep_their_words(tmp_path):
    (tmp_path / "data.conll").write_text("-DOCSTART- O\n\nIt O\nrains. O\n\nU.S.-led B-LOC\ntalks O\n")
    selected = sample_documents(read_documents(tmp_path / "data.conll"), 2)
    assert sorted(item.sentences[0].words for item in selected) == [["It", "rains."], ["U.S.-led", "talks"]]
    assert not any(item.entities for item in selected)


def test_document_is_left_out_only_if_all_its_sentences_are_labelled():
    texts = ["It rains. We stay in.", "It rains. Nobody came."]
    assert get_texts(sample_documents(texts, 2, exclude=["We stay in.", "It rains."], unit="document")) == texts[1:]


def test_gazetteer_ranks_and_pre_annotates():
    entries = [GazetteerEntry("gout", "Disease"), GazetteerEntry("flu"), GazetteerEntry("cold", mode="blocked")]
    texts = ["It was cold today.", "She has gout.", "The train left early.", "He caught flu."]
    selected = sample_documents(texts, 2, gazetteer=Gazetteer(entries))
    entities = {(entity.text, entity.label) for item in selected for entity in item.entities}
    assert entities == {("gout", "Disease"), ("flu", "ENTITY")}


def test_name_in_a_sentence_ranks_above_a_title():
    texts = ["Memory Is Highly Variable in Mice", "She met old Omar at home"]
    assert get_texts(sample_documents(texts, 1)) == texts[1:]


def test_pool_is_bounded_and_independent_of_order_and_repetition():
    expected = get_texts(build_pool(NUMBERED_TEXTS, 5, 20))
    assert len(set(expected)) == 20
    assert get_texts(build_pool(NUMBERED_TEXTS[::-1] * 2, 5, 20)) == expected
    assert get_texts(build_pool(NUMBERED_TEXTS, 5, 20, seed=1)) != expected


@pytest.mark.parametrize(("character_limit", "expected_size"), [(300, 10), (1, 5)])
def test_pool_is_bounded_in_characters(monkeypatch, character_limit, expected_size):
    monkeypatch.setattr(pool, "MAX_POOL_CHARACTERS", character_limit)
    assert len(build_pool(NUMBERED_TEXTS[100:], 5, 100)) == expected_size


def test_tagger_excludes_its_training_sentences_and_pre_annotates(tagger):
    (selected,) = sample_documents(["It rained today.", "Omar swam in Cork today."], 2, tagger=tagger)
    assert selected.entities and selected.entities == tagger.tag_texts([selected.text])[0].entities
    assert not any(sentence.contexts for sentence in selected.sentences)


def test_document_weights_equal_those_of_its_sentences(tagger):
    texts = ["Omar left Cork.", "We met Zbigniew in Quito today."]
    documents = tagger.tag_texts([*texts, " ".join(texts)])
    first, second, joined = score_with_tagger(documents, tagger)
    np.testing.assert_allclose(joined.weights, np.concatenate([first.weights, second.weights]), atol=1e-3)
    assert second.weights.max() > first.weights.max()


@pytest.mark.parametrize("options", [{"count": 0}, {"unit": "word"}, {"pool_size": 1}, {"seed": -1}, {"exclude": "a"}])
def test_invalid_option_is_named(options):
    with pytest.raises(SidelightError, match=next(iter(options)).replace("_", "-")):
        sample_documents(["Some text."], **{"count": 2, **options})
