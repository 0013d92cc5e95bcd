import pickle
import shutil
import subprocess
import sys

import pytest

from sidelight import Entity, SidelightError, load_tagger

spacy = pytest.importorskip("spacy")

TEXTS = ["Maria Lopez lives in Cork .", "", "  We met Omar in\nLa Paz today ."]


def create_pipeline(model, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("sidelight", config={"model": str(model), "precision": "fp32", **config})
    return nlp


def list_entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


def test_entities_and_scores_equal_those_of_the_library(trained_model_directory):
    nlp = create_pipeline(trained_model_directory)
    expected = load_tagger(trained_model_directory, precision="fp32").tag_texts(TEXTS)
    assert len(expected[0].entities) == 2
    for docs in (nlp.pipe(TEXTS, batch_size=2), map(nlp, TEXTS)):
        for doc, document in zip(docs, expected, strict=True):
            assert [(span.start_char, span.end_char, span.label_, span._.score) for span in doc.ents] == [
                (item.start, item.end, item.label, pytest.approx(item.score, abs=1e-3)) for item in document.entities
            ]


def test_earlier_and_later_components_keep_their_entities(trained_model_directory):
    nlp = create_pipeline(trained_model_directory)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "SURNAME", "pattern": "Lopez", "id": "7"}])
    nlp.add_pipe("entity_ruler", "last_ruler").add_patterns([{"label": "VERB", "pattern": "lives"}])
    doc = nlp(TEXTS[0])
    assert list_entities(doc) == [("Lopez", "SURNAME"), ("lives", "VERB"), ("Cork", "LOC")]
    assert (doc.ents[0].id_, doc.ents[0]._.score) == ("7", None)


def test_entities_inside_one_token_expand_to_it(trained_model_directory):
    from sidelight.integrations.spacy_component import _add_entities

    nlp = create_pipeline(trained_model_directory)
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words=["abcd"]))
    doc.set_ents([], default="missing")
    _add_entities(doc, [Entity(0, 2, "ab", "A", 0.6), Entity(2, 4, "cd", "B", 0.9, "Q1")])
    assert [(span.text, span.label_, span.kb_id_) for span in doc.ents] == [("abcd", "B", "Q1")]


def test_saved_pipeline_needs_no_other_file(trained_model_directory, tmp_path):
    source = tmp_path / "source"
    shutil.copytree(trained_model_directory, source / "model")
    (source / "names.csv").write_text("name,label,mode\nrained,WEATHER,forced\n")
    (source / "corpus.txt").write_text("Omar is a baker\n")
    nlp = create_pipeline(source / "model", gazetteer=str(source / "names.csv"), corpus=[str(source / "corpus.txt")])
    text = "It rained today . Omar left Cork ."
    expected = list_entities(nlp(text))
    assert ("rained", "WEATHER") in expected
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(source)
    spacy.load(tmp_path / "pipeline").to_disk(tmp_path / "pipeline")
    loaded = spacy.load(tmp_path / "pipeline")
    assert list_entities(loaded(text)) == expected
    assert list_entities(pickle.loads(pickle.dumps(loaded.get_pipe("sidelight")))(loaded.make_doc(text))) == expected


def test_labels_select_entities(trained_model_directory):
    assert list_entities(create_pipeline(trained_model_directory, labels=["LOC"])(TEXTS[0])) == [("Cork", "LOC")]


def test_threshold_must_be_a_probability():
    with pytest.raises(SidelightError, match="threshold=50"):
        create_pipeline("model", threshold=50)


def test_entry_point_works_without_torch():
    code = "import sys; sys.modules['torch'] = None; import spacy; assert spacy.blank('en').has_factory('sidelight')"
    subprocess.run([sys.executable, "-c", code], check=True)
