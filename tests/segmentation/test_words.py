import string
from itertools import pairwise

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from sidelight.segmentation import Segmenter

FRAGMENTS = [
    *("a", "Z", "n't", "'s", "’", "Mr", "U.S.", "http://", "www.", "1", "é", "\u0301", "日", "ー", "ｶ", "ﾞ", "น", "ำ"),
    *("\u200b", "\u200c", "\u200d", "\xad", "\ufe0f", "\u20e3", "👩", "🏽", "ℹ", "🇯", "🇵", "\u0600", "\u0d4e"),
    *("\u1100", "\u1161", "\u11a8", "가", "क", "्", "\ud800", " ", "\n", "\r", "\x1c", "\u3000", *".-@#!_,"),
]
texts = st.one_of(st.text(st.characters()), st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join))
joiners = st.text(string.punctuation, max_size=6)
segmenters = st.just(Segmenter()) | st.builds(Segmenter, joiners, joiners, *[st.booleans()] * 5)
PUNCTUATION_SEGMENTER = Segmenter("", "", False, False, False, False, False)


def get_words(text, segmenter):
    return [text[start:end] for start, end in segmenter.split_words(text)]


@settings(max_examples=200)
@given(texts, segmenters)
def test_words_partition_the_non_whitespace_characters(text, segmenter):
    spans = segmenter.split_words(text)
    assert all(start < end for start, end in spans)
    assert [index for span in spans for index in range(*span)] == [
        index for index, character in enumerate(text) if not character.isspace()
    ]


@settings(max_examples=500)
@given(texts, st.sampled_from([Segmenter(), PUNCTUATION_SEGMENTER]))
def test_adjacent_words_meet_at_a_grapheme_boundary(text, segmenter):
    grapheme_ends = {match.end() for match in regex.finditer(r"\X", text)}
    for (_, end), (start, _) in pairwise(segmenter.split_words(text)):
        assert end < start or end in grapheme_ends


@given(st.text(string.printable) | texts.map(lambda text: text.encode("ascii", "ignore").decode()))
def test_ascii_pattern_agrees_with_unicode_pattern(text):
    assert Segmenter().split_words(text) == Segmenter().split_words(text + " é")[:-1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Germany's envoy didn't re-examine it.", "Germany 's envoy did n't re-examine it ."),
        ("Mr. O’Brien’s U.S.-based firm, AT&T Corp.", "Mr. O’Brien ’s U.S.-based firm , AT&T Corp."),
        ("John F. Kennedy paid $1,000.50 (12:30)...", "John F. Kennedy paid $ 1,000.50 ( 12:30 ) ..."),
        ("RT @a_b: see https://example.org/a?b=1. #News", "RT @a_b : see https://example.org/a?b=1 . #News"),
        ("新しいiPhone15を買う", "新 し い iPhone15 を 買 う"),
        ("น้ำดี", "น้ำ ดี"),
        ("서울에 간다", "서 울 에 간 다"),
        ("👩‍👩‍👧🇯🇵🇫🇷Lisbon", "👩‍👩‍👧 🇯🇵 🇫🇷 Lisbon"),
        ("Ber\xadlin", "Ber\xadlin"),
    ],
)
def test_default_words(text, expected):
    assert get_words(text, Segmenter()) == expected.split()


def test_words_without_joiners():
    assert get_words("GSK-3beta's 0.5--", PUNCTUATION_SEGMENTER) == "GSK - 3beta ' s 0 . 5 - -".split()


@pytest.mark.parametrize("character", "\u200b\u200c\u200d\u200e\u2060\ufeff\xad\u3164")
def test_zero_width_character_does_not_start_a_name(character):
    assert get_words(f"met {character}Maria", Segmenter()) == ["met", character, "Maria"]
