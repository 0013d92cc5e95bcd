import string
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.segmentation import compute_duplicate_key, find_term_spans, is_unspaced, split_terms
from sidelight.segmentation.terms import find_indexed_term_spans, split_indexed_terms

texts = st.text(st.characters()) | st.text(st.characters(max_codepoint=127))


@given(texts)
def test_terms_match_their_spans_and_cover_the_text(text):
    terms = split_terms(text)
    assert terms == [text[start:end] for start, end in find_term_spans(text)]
    assert "".join(terms) == "".join(text.split())


@given(st.text(st.characters(max_codepoint=127)))
def test_ascii_terms_agree_with_unicode_terms(text):
    assert split_terms(text) == split_terms(text + " é")[:-1]


def test_terms():
    assert (
        split_terms("GSK-3beta cafe\u0301_x 東京でiPhone!!") == "GSK - 3beta cafe\u0301 _ x 東 京 で iPhone ! !".split()
    )


def test_is_unspaced():
    assert all(map(is_unspaced, ["東京", "の", "ー", "々", "ｶ", "น้ำ", "ក"]))
    assert not any(map(is_unspaced, ["", "a", "Ａ", "1", "。", "я"]))


@given(st.text(string.printable) | st.text(string.printable + "ßİé\u0301Ａ①東ｶﾞ。🌊"))
def test_duplicate_key_matches_its_definition(text):
    folded = unicodedata.normalize("NFKC", text).casefold()
    expected = "".join(character for character in folded if unicodedata.category(character)[0] in "LMN")
    assert compute_duplicate_key(text) == (expected or text)


@pytest.mark.parametrize("text", ["", "?!", "❤️", "☺️"])
def test_text_without_letters_is_its_own_key(text):
    assert compute_duplicate_key(text) == text


@given(st.text() | st.text(st.characters(max_codepoint=127)))
def test_indexed_terms_are_the_terms_that_start_with_a_letter_or_digit(text):
    expected = [term for term in split_terms(text) if term[0].isalnum()]
    assert split_indexed_terms(text) == expected
    assert [text[start:end] for start, end in find_indexed_term_spans(text)] == expected
