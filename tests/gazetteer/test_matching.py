import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.gazetteer import Gazetteer, GazetteerEntry, GazetteerMatch


def find_spans(names, words):
    return [(match.start, match.end) for match in Gazetteer(map(GazetteerEntry, names)).find_matches(words)]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Wilson's disease", ["Wilson", "'", "s", "disease"]),
        ("Wilson's disease", ["Wilson", "'s", "disease"]),
        ("Wilson ' s disease", ["wilson’s", "DISEASE"]),
        ("Don't Stop", ["Do", "n't", "Stop"]),
        ("Tay-Sachs", ["Tay", "–", "Sachs"]),
        ("MODY7", ["MODY", "7"]),
        ("New  York", ["New York"]),
        ("IBM", ["ＩＢＭ"]),
        ("Straße", ["STRASSE"]),
        ("Café Noir", ["cafe\u0301", "noir"]),
        ("Acme Corp", ["Ac\u00adme", "\u200b", "Corp"]),
        ("東京タワー", list("東京タワー")),
        ("東京タワー", ["東京", "タワー"]),
        ("山田 太郎", list("山田太郎")),
        ("ガンダムZZ", [*"ｶﾞﾝﾀﾞﾑ", "ZZ"]),
        ("กรุงเทพ", list("กรุงเทพ")),
        ("CEREBELLAR ATAXIA", ["cerebellar", "ataxia"]),
        ("Paris", ["PARIS"]),
        ("NATO", ["Nato"]),
    ],
)
def test_match_ignores_tokenisation_and_spelling_variants(name, words):
    assert find_spans([name], ["see", *words, "now"]) == [(1, len(words) + 1)]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("therapist", ["the", "rapist"]),
        ("York", ["Yorkshire"]),
        ("Area 51", ["Area", "5", "1"]),
        ("ALL", ["all"]),
        ("ALL", ["All"]),
        ("AIDS", ["aids"]),
        ("カ", ["ガ"]),
        ("\u200b", ["\u200b", ""]),
    ],
)
def test_no_match(name, words):
    assert find_spans([name], words) == []


def search_exhaustively(names, words):
    spans, start = [], 0
    while start < len(words):
        ends = [end for end in range(start + 1, len(words) + 1) if words[start:end] in names]
        spans += [(start, max(ends))] if ends else []
        start = max(ends, default=start + 1)
    return spans


WORD = st.sampled_from(["a", "ab", "b", "-", "1", "東"])


@given(st.lists(st.lists(WORD, min_size=1, max_size=3), max_size=12), st.lists(WORD, max_size=20))
def test_matches_equal_exhaustive_search(names, words):
    assert find_spans(map(" ".join, names), words) == search_exhaustively(names, words)


@given(st.text("abÉ12'-.( 東京", min_size=1, max_size=12).filter(str.strip))
def test_name_matches_coarse_and_fine_tokenisation(name):
    for words in (name.split(), re.findall(r"[abÉ]+|\d+|\S", name)):
        assert find_spans([name], words) == [(0, len(words))]


@given(st.lists(st.text(max_size=3), max_size=8))
def test_matches_are_ordered_and_disjoint_for_any_text(words):
    boundaries = [index for span in find_spans([*words, " ".join(words[1:3])], words) for index in span]
    assert boundaries == sorted(boundaries)


def test_ambiguous_name_lists_exact_case_labels_first():
    entries = [GazetteerEntry("jordan", "PRODUCT"), GazetteerEntry("Jordan", "LOC"), GazetteerEntry("Jordan", "PER")]
    gazetteer = Gazetteer(entries)
    assert gazetteer.find_matches(["Jordan"]) == [GazetteerMatch(0, 1, ("LOC", "PER", "PRODUCT"), "evidence", True)]
    assert gazetteer.find_matches(["JORDAN"]) == [GazetteerMatch(0, 1, ("PRODUCT", "LOC", "PER"), "evidence", False)]


def test_blocked_outranks_forced_which_outranks_evidence():
    entries = [GazetteerEntry("Acme", "LOC"), GazetteerEntry("acme", "ORG", mode="forced")]
    assert Gazetteer(entries).find_matches(["Acme"]) == [GazetteerMatch(0, 1, ("ORG",), "forced", False)]
    blocked_entry = GazetteerEntry("acme", mode="blocked")
    assert Gazetteer([*entries, blocked_entry]).find_entries("Acme") == [blocked_entry]


def test_blocked_word_does_not_block_a_listed_abbreviation():
    gazetteer = Gazetteer([GazetteerEntry("all", mode="blocked"), GazetteerEntry("ALL", "Disease")])
    assert [match.mode for match in gazetteer.find_matches(["All", "ALL", "all"])] == ["blocked", "evidence", "blocked"]


@pytest.mark.parametrize("mode", ["forced", "blocked"])
def test_evidence_never_hides_a_rule(mode):
    entries = [GazetteerEntry("new york city"), GazetteerEntry("new"), GazetteerEntry("york", mode=mode)]
    matches = Gazetteer(entries).find_matches(["new", "york", "city"])
    assert [(match.start, match.end, match.mode) for match in matches] == [(0, 1, "evidence"), (1, 2, mode)]
