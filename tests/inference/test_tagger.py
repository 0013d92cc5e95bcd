import itertools
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight import SidelightError, load_tagger


def test_trained_model_finds_entities_after_reloading(trained_model_directory):
    (document,) = load_tagger(trained_model_directory).tag_texts(["Ines left Cork. Maria Lopez lives in La Paz."])
    assert [(entity.text, entity.label) for entity in document.entities] == [
        ("Ines", "PER"),
        ("Cork", "LOC"),
        ("Maria Lopez", "PER"),
        ("La Paz", "LOC"),
    ]


@pytest.fixture(scope="module")
def tagger(trained_model_directory):
    return load_tagger(trained_model_directory, device="cpu", precision="fp32")


def list_entities(document):
    return [(entity.text, entity.label) for entity in document.entities]


@given(
    st.lists(st.text(max_size=8) | st.sampled_from([" Ines ", " left Cork. ", "東京に", "\r\n", "\ud83c"])).map("".join)
)
def test_entities_are_ordered_slices_of_arbitrary_text(tagger, text):
    (document,) = tagger.tag_texts([text])
    assert document.text == text
    assert all(
        text[entity.start : entity.end] == entity.text and 0 <= entity.score <= 1 for entity in document.entities
    )
    assert all(first.end <= second.start for first, second in itertools.pairwise(document.entities))


def test_entities_do_not_depend_on_the_batch(tagger):
    texts = ["Ines left Cork.", "", "We met Omar in San Remo today.", "Oslo", "It rained today. " * 5 + "Lena swam."]
    assert list(map(list_entities, tagger.tag_texts(texts))) == [
        list_entities(*tagger.tag_texts([text])) for text in texts
    ]


def test_sentence_longer_than_the_window_is_tagged_to_its_end(tagger):
    (document,) = tagger.tag_texts(["Omar left Oslo " * 100])
    assert len(document.sentences) == 1
    assert document.entities[-1].start >= len(document.text) - 15


def test_labels_and_threshold_filter_entities(tagger):
    assert list_entities(*tagger.tag_texts(["Ines left Cork."], labels=["LOC"])) == [("Cork", "LOC")]
    assert list_entities(*tagger.tag_texts(["Ines left Cork."], threshold=1.01)) == []
    with pytest.raises(SidelightError, match="list of texts"):
        tagger.tag_texts("Ines left Cork.")


def test_added_corpus_extends_the_saved_one(tmp_path, trained_model_directory):
    (tmp_path / "extra.txt").write_text("Nothing relevant\nThe town of Galway lies on a bay\n")
    (document,) = load_tagger(trained_model_directory, corpus=tmp_path / "extra.txt").tag_texts(["Omar left Galway."])
    origins = {(Path(context.source).name, context.line) for context in document.sentences[0].contexts}
    assert origins == {("corpus.txt", 5), ("extra.txt", 2)}


def test_gazetteer_rules_apply_to_a_model_trained_without_one(tmp_path, trained_model_directory):
    rows = ["name,label,identifier,mode", "Cork,,,blocked", "rained,WEATHER,W1,forced", "Oslo,LOC,Q585,", "left,LOC,,"]
    (tmp_path / "names.csv").write_text("\n".join(rows))
    tagger = load_tagger(trained_model_directory, gazetteer=tmp_path / "names.csv")
    (document,) = tagger.tag_texts(["Ines left Cork. It rained today. They flew to Oslo."])
    assert [(entity.text, entity.label, entity.kb_id) for entity in document.entities] == [
        ("Ines", "PER", None),
        ("rained", "WEATHER", "W1"),
        ("Oslo", "LOC", "Q585"),
    ]
