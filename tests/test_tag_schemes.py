import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities
from seqeval.scheme import BILOU, IOB2, IOBES, Tokens

from sidelight.tag_schemes import Tag, decode_tags, encode_tags, parse_tag


def build_tag_lists(prefixes):
    tags = ["O", *(f"{prefix}-{label}" for prefix in prefixes for label in ("PER", "creative-work"))]
    return st.lists(st.sampled_from(tags), max_size=12)


def decode_with_seqeval(tags, scheme):
    return [(entity.start, entity.end, entity.tag) for entity in Tokens(tags, scheme).entities]


@given(build_tag_lists("BIES"))
def test_default_decoding_equals_seqeval(tags):
    assert decode_tags(tags) == [(start, end + 1, label) for label, start, end in get_entities(tags)]


@given(build_tag_lists("BI"))
def test_strict_decoding_equals_seqeval_iob2(tags):
    assert decode_tags(tags, strict=True) == decode_with_seqeval(tags, IOB2)


@given(build_tag_lists("BIES"))
def test_strict_decoding_equals_seqeval_bioes(tags):
    tags = [*tags, "S-PER"]
    assert decode_tags(tags, strict=True) == decode_with_seqeval(tags, IOBES)


@pytest.mark.parametrize(("scheme", "oracle"), [("iob2", IOB2), ("bioes", IOBES), ("bilou", BILOU), ("iob1", None)])
@given(tags=build_tag_lists("BI"))
def test_encoding_round_trips(scheme, oracle, tags):
    ranges = decode_tags(tags)
    encoded = encode_tags(ranges, len(tags), scheme)
    assert decode_tags(encoded) == ranges
    assert oracle is None or decode_with_seqeval(encoded, oracle) == ranges


def test_iob1_has_begin_tag_only_between_adjacent_entities():
    ranges = [(0, 2, "PER"), (2, 3, "PER"), (3, 4, "LOC")]
    assert encode_tags(ranges, 4, "iob1") == ["I-PER", "I-PER", "B-PER", "I-LOC"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("M-LOC", Tag("I", "LOC")),
        ("b-loc", Tag("B", "loc")),
        ("B_LOC", Tag("B", "LOC")),
        ("LOC-B", Tag("B", "LOC")),
        ("B", Tag("B", "ENTITY")),
        ("ORGANIZATION", Tag("", "ORGANIZATION")),
    ],
)
def test_parse_tag_accepts_other_spellings(text, expected):
    assert parse_tag(text) == expected
