"""Conversion between tags, one per word, and labelled ranges of words."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

OUTSIDE = "O"
DEFAULT_LABEL = "ENTITY"
SCHEME_NAMES = ("iob2", "iob1", "bioes", "bilou", "io", "bare")

_CANONICAL_PREFIXES = {"B": "B", "I": "I", "E": "E", "S": "S", "M": "I", "L": "E", "U": "S"}
_PREFIXED_TAG = re.compile(r"([BIESMLU])[-_](\S.*)|([biesmlu])-(\S.*)")
_SUFFIXED_TAG = re.compile(r"(\w.+)[-_]([BIES])")
# The prefixes of a one-word entity, and of a longer entity's first, inner and last words.
_SCHEME_PREFIXES = {
    "iob2": ("B-", "B-", "I-", "I-"),
    "iob1": ("I-", "I-", "I-", "I-"),
    "bioes": ("S-", "B-", "I-", "E-"),
    "bilou": ("U-", "B-", "I-", "L-"),
    "io": ("I-", "I-", "I-", "I-"),
    "bare": ("", "", "", ""),
}


class Tag(NamedTuple):
    """`prefix` is B, I, E, S or O, or empty for a bare label. BILOU's L and U are E and S; BMES's M is I."""

    prefix: str
    label: str


class WordRange(NamedTuple):
    """An entity as word indexes, `end` exclusive."""

    start: int
    end: int
    label: str


OUTSIDE_TAG = Tag(OUTSIDE, "")


@lru_cache(maxsize=8192)
def parse_tag(tag: str) -> Tag:
    """Split `tag` into prefix and label. A string without a known prefix is a bare label."""
    if tag in ("O", "o"):
        return OUTSIDE_TAG
    if tag in ("B", "I", "E", "S"):
        return Tag(tag, DEFAULT_LABEL)
    if match := _PREFIXED_TAG.fullmatch(tag):
        return Tag(_CANONICAL_PREFIXES[(match[1] or match[3]).upper()], match[2] or match[4])
    if match := _SUFFIXED_TAG.fullmatch(tag):
        return Tag(match[2], match[1])
    return Tag("", tag)


def decode_tags(tags: Iterable[str], strict: bool = False) -> list[WordRange]:
    """Return the entities in one sentence's tags, of any scheme.

    The default is conlleval's decoding: a tag that cannot continue an entity starts one. With `strict`, only
    well-formed entities count: those of IOB2, or of BIOES if the sentence has an `E-` or `S-` tag.
    """
    parsed_tags = [parse_tag(tag) for tag in tags]
    ranges = find_ranges(parsed_tags)
    if not strict:
        return ranges
    requires_end_tag = any(tag.prefix in ("E", "S") for tag in parsed_tags)
    return [word_range for word_range in ranges if is_well_formed(word_range, parsed_tags, requires_end_tag)]


def find_ranges(tags: Sequence[Tag]) -> list[WordRange]:
    """Return the entities in parsed tags, decoded as conlleval does."""
    ranges: list[WordRange] = []
    open_label = None
    for index, (prefix, label) in enumerate(tags):
        if prefix == OUTSIDE:
            open_label = None
            continue
        start = ranges.pop().start if label == open_label and prefix not in ("B", "S") else index
        ranges.append(WordRange(start, index + 1, label))
        open_label = None if prefix in ("E", "S") else label
    return ranges


def is_well_formed(word_range: WordRange, tags: Sequence[Tag], requires_end_tag: bool) -> bool:
    """Return whether an entity's tags are valid IOB2 or bare labels or, with `requires_end_tag`, valid BIOES."""
    first_prefix, last_prefix = tags[word_range.start].prefix, tags[word_range.end - 1].prefix
    return first_prefix in ("B", "S", "") and (not requires_end_tag or last_prefix in ("E", "S"))


def encode_tags(ranges: Iterable[tuple[int, int, str]], word_count: int, scheme: str = "iob2") -> list[str]:
    """Return the tags of sorted, disjoint ranges. The `io` and `bare` schemes merge adjacent ranges of one label."""
    single, first, inner, last = _SCHEME_PREFIXES[scheme]
    tags = [OUTSIDE] * word_count
    previous = None
    for start, end, label in ranges:
        prefixes = [single] if end - start == 1 else [first, *[inner] * (end - start - 2), last]
        if scheme == "iob1" and previous == (start, label):
            prefixes[0] = "B-"
        tags[start:end] = [prefix + label for prefix in prefixes]
        previous = (end, label)
    return tags
