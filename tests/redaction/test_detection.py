from itertools import pairwise, product

import numpy as np
import pytest

from sidelight import Document, SidelightError, load_tagger
from sidelight.redaction import RedactionSettings, redact_texts
from sidelight.redaction.detection import detect_mentions


@pytest.fixture(scope="module")
def tagger(trained_model_directory):
    return load_tagger(trained_model_directory, precision="fp32")


def enumerate_marginals(emissions, transitions):
    word_count, tag_count = emissions.shape
    marginals = np.zeros(emissions.shape)
    for path in product(range(tag_count), repeat=word_count):
        score = emissions[range(word_count), path].sum() + sum(transitions[pair] for pair in pairwise([-1, *path, -1]))
        marginals[range(word_count), path] += np.exp(score)
    return marginals / marginals.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(6))
def test_exactly_the_words_above_the_threshold_are_selected(tagger, monkeypatch, seed):
    tag_set, text = tagger.model.tag_set, "a b c"
    emissions = np.random.default_rng(seed).normal(0, 2, (3, len(tag_set.tags))).astype(np.float32)
    monkeypatch.setattr(tagger, "compute_emissions", lambda sentences: emissions)
    marginals = enumerate_marginals(emissions, tagger.model.network.crf.get_legal_transitions())
    for labels, threshold in product([["PER"], ["PER", "LOC"]], [0, 0.05, 0.4, 0.9]):
        (mentions,) = detect_mentions(tagger, [Document(text)], labels, threshold)
        expected = marginals[:, np.isin(tag_set.tag_labels, labels)].sum(axis=1) >= threshold
        assert [any(item.start <= offset < item.end for item in mentions) for offset in (0, 2, 4)] == expected.tolist()
        assert {item.label for item in mentions} <= set(labels)


def test_pseudonyms_restart_in_each_document(tagger):
    texts = ["Omar left Cork.", "", " \u200b", "Lena left Oslo."]
    expected = ["[PER_1] left [LOC_1].", "", " \u200b", "[PER_1] left [LOC_1]."]
    assert redact_texts(tagger, texts, RedactionSettings(threshold=0.5)) == expected


def test_forced_names_are_removed_and_blocked_names_are_kept(trained_model_directory, tmp_path):
    (tmp_path / "names.tsv").write_text("wet\tSECRET\t\tforced\nCork\t\t\tblocked\nMaria\tLOC\t\tforced\n")
    tagger = load_tagger(trained_model_directory, gazetteer=tmp_path / "names.tsv", precision="fp32")
    assert redact_texts(tagger, ["Cork is wet."], RedactionSettings(threshold=0.5)) == ["Cork is [SECRET_1]."]
    assert redact_texts(tagger, ["Oslo is wet."], RedactionSettings(labels=["SECRET"])) == ["Oslo is [SECRET_1]."]
    assert redact_texts(tagger, ["Maria Lopez swam."], RedactionSettings("mask", threshold=0.5)) == ["█████ swam."]


@pytest.mark.parametrize("values", [{"labels": ["per"]}, {"labels": []}, {"threshold": float("nan")}, {"style": "x"}])
def test_invalid_settings_are_rejected(tagger, values):
    with pytest.raises(SidelightError):
        redact_texts(tagger, ["Omar swam."], RedactionSettings(**values))
