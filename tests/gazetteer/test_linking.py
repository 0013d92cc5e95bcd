import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.document import Document, Entity
from sidelight.gazetteer import Gazetteer, GazetteerEntry, Linker, collect_training_links
from sidelight.gazetteer.abbreviations import find_abbreviations
from sidelight.gazetteer.similarity import TrigramIndex
from sidelight.gazetteer.variants import learn_substitutes

IDENTIFIERS = {
    "Wilson's Disease": "D1",
    "Wolman Disease": "D2",
    "WD": "D2",
    "Myotonic Dystrophy": "D3|160900",
    "Diabetes Mellitus, Type 1": "D4",
    "Breast Cancer": "D5",
    "Ovarian Cancer": "D6",
    "ALL": "D7",
    "東京都庁舎": "Q8",
}
GAZETTEER = Gazetteer(GazetteerEntry(name, None, identifier) for name, identifier in IDENTIFIERS.items())


def create_document(text, *mentions, label="X", kb_id=None):
    entities, end = [], 0
    for mention in mentions or [text]:
        start = text.index(mention, end)
        end = start + len(mention)
        entities.append(Entity(start, end, mention, label, kb_id=kb_id))
    return Document(text, tuple(entities))


def link_mentions(linker, text, *mentions, label="X"):
    return [entity.kb_id for entity in linker.link_document(create_document(text, *mentions, label=label)).entities]


@pytest.mark.parametrize(
    ("mention", "expected_id"),
    [
        ("Wilson ' s disease", "D1"),
        ("wilson’s disease", "D1"),
        ("myotonic dystrophies", "D3"),
        ("type 1 diabetes mellitus", "D4"),
        ("type 2 diabetes mellitus", None),
        ("breast and ovarian cancer", "D5|D6"),
        ("ＡＬＬ", "D7"),
        ("ALLA", None),
        ("東京都庁", "Q8"),
        ("influenza", None),
        ("?", None),
    ],
)
def test_mention_links(mention, expected_id):
    assert link_mentions(Linker(GAZETTEER, []), mention) == [expected_id]


def test_abbreviation_applies_only_in_the_document_that_defines_it():
    linker = Linker(GAZETTEER, [])
    assert link_mentions(linker, "WD") == ["D2"]
    assert link_mentions(linker, "Wilson disease (WD) is rare. WD is treatable.", "WD", "WD") == ["D1", "D1"]
    assert link_mentions(linker, "WD") == ["D2"]


@pytest.mark.parametrize(
    ("text", "mentions", "expected"),
    [
        ("In adult T-cell leukemia (ATL) and", ["In"], {"ATL": "adult T-cell leukemia"}),
        ("ataxia - telangiectasia ( A - T )", ["ataxia"], {"A-T": "ataxia - telangiectasia"}),
        ("myotonic dystrophy (DM)", ["myotonic dystrophy", "DM"], {"DM": "myotonic dystrophy"}),
        ("DM (myotonic dystrophy)", ["DM", "myotonic dystrophy"], {"DM": "myotonic dystrophy"}),
        ("It is rare (XY) in men (1998)", ["It"], {}),
    ],
)
def test_find_abbreviations(text, mentions, expected):
    assert find_abbreviations(create_document(text, *mentions)) == expected


def test_training_links_survive_json_and_outrank_the_gazetteer():
    rows = [("WD", "D1"), ("WD", "D1"), ("WD", "D9"), ("Steinert", "OMIM:160900"), ("flu", "-1"), ("flu", None)]
    links = collect_training_links(create_document(text, kb_id=kb_id) for text, kb_id in rows)
    linker = Linker(GAZETTEER, json.loads(json.dumps(links)))
    mentions = ["WD", "myotonic dystrophy", "flu"]
    assert link_mentions(linker, ", ".join(mentions), *mentions) == ["D1", "OMIM:160900", None]


def test_forced_entry_outranks_training_links_and_blocked_entry_never_links():
    links = collect_training_links([create_document("Acme", kb_id="old")])
    entries = [GazetteerEntry("Acme", None, "new", "forced"), GazetteerEntry("Zenith", None, "Z", "blocked")]
    assert link_mentions(Linker(Gazetteer(entries), links), "Acme, Zenith", "Acme", "Zenith") == ["new", None]


def test_label_resolves_an_ambiguous_name_and_restricts_similar_ones():
    rows = [("Jordan", "LOC", "country"), ("Jordan", "PER", "person"), ("Washington", "LOC", "state")]
    linker = Linker(Gazetteer(GazetteerEntry(*row) for row in rows), [], labels=["LOC", "PER"])
    mentions = ["Jordan", "Washingtons"]
    assert link_mentions(linker, "Jordan, Washingtons", *mentions, label="PER") == ["person", None]
    assert link_mentions(linker, "Jordan, Washingtons", *mentions, label="LOC") == ["country", "state"]


def test_without_identifiers_the_document_is_returned():
    document = create_document("Oslo")
    assert Linker(Gazetteer([GazetteerEntry("Oslo")]), []).link_document(document) is document


def test_substitutes_are_words_that_keep_the_concept():
    concepts = {organ: [f"{organ} tumor", f"neoplasm {organ}"] for organ in ("lung", "skin", "bone")}
    concepts |= {kind: [f"lung {kind}", f"skin {kind}"] for kind in ("rash", "lesion", "injury")}
    concepts |= {f"{organ} pain": [f"{organ} pain"] for organ in ("lung", "skin")}
    assert learn_substitutes(concepts) == {"neoplasm": ["tumor"], "tumor": ["neoplasm"]}


@given(st.lists(st.text("ab東", min_size=1, max_size=6), min_size=1, max_size=8), st.text("abc東 ", max_size=8))
def test_similarity_equals_scikit_learn(names, query):
    from sklearn.feature_extraction.text import TfidfVectorizer

    vocabulary = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3)).fit([*names, query]).vocabulary_
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), vocabulary=vocabulary)
    expected = (vectorizer.fit_transform(names) @ vectorizer.transform([query]).T).toarray().ravel()
    similarities = dict(TrigramIndex(names).find_nearest(query, len(names)))
    assert [similarities.get(index, 0) for index in range(len(names))] == pytest.approx(expected, abs=1e-5)


SHARED_LINKER = Linker(GAZETTEER, [])


@given(st.text(min_size=1, max_size=20) | st.text("WD (ilson)ae\ud800", min_size=1, max_size=20))
def test_any_mention_links_to_a_known_identifier_or_none(text):
    (kb_id,) = link_mentions(SHARED_LINKER, text)
    assert kb_id is None or kb_id[0] in "DQ"
