"""The tags of a network, and the tag sequences that are legal."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

OUTSIDE = "O"
_PREFIXED_TAG = re.compile(r"([BIESLU])[-_](.+)|([BIES])", re.DOTALL)
_PREFIX_ALIASES = {"L": "E", "U": "S"}


class WordSpan(NamedTuple):
    start: int
    end: int
    label: str


def split_tag(tag: str) -> tuple[str, str]:
    """Return the BIOES prefix and the label. A tag without a prefix continues an entity of its label."""
    if tag.upper() == OUTSIDE or tag == "0":
        return OUTSIDE, ""
    if match := _PREFIXED_TAG.fullmatch(tag):
        prefix = match[1] or match[3]
        return _PREFIX_ALIASES.get(prefix, prefix), match[2] or "ENTITY"
    return "I", tag


class TagSet:
    """Tag names and their constraints.

    Attributes:
        continues: [tag, tag], whether the second tag extends the entity of the first.
        is_legal: [tag + 1, tag + 1], whether the second tag may follow the first. The last index is the
            boundary of the sentence.
    """

    def __init__(self, tags: Sequence[str], inside_can_start: bool = False) -> None:
        self.tags, self.inside_can_start = list(tags), inside_can_start
        self._parts = [split_tag(tag) for tag in tags]
        self._indices = {part: index for index, part in enumerate(self._parts)}
        self.labels = sorted({label for _, label in self._parts if label})
        self.tag_labels = np.array([label for _, label in self._parts])
        self.is_outside = self.tag_labels == ""
        prefixes, labels = (np.array(column) for column in zip(*self._parts, (OUTSIDE, ""), strict=True))
        is_open = np.isin(prefixes, ["B", "I"])
        is_continuation = np.isin(prefixes, ["I", "E"])
        continues = is_open[:, None] & is_continuation & (labels[:, None] == labels)
        can_start = ~is_continuation | inside_can_start | ~np.isin(labels, labels[prefixes == "B"])
        can_end = ~is_open | ~np.isin(labels, labels[prefixes == "E"])
        self.continues = continues[:-1, :-1]
        self.is_legal = continues | (can_end[:, None] & can_start)

    @classmethod
    def from_labels(cls, labels: Iterable[str], scheme: str) -> Self:
        prefixes = {"bio": "BI", "bioes": "BIES"}[scheme]
        return cls([OUTSIDE] + [f"{prefix}-{label}" for label in sorted(labels) for prefix in prefixes])

    def get_entity_tags(self, label: str, word_count: int) -> list[int]:
        """Return the tag indices of one entity."""
        preferences = ["SBI"] if word_count == 1 else ["BI", *["IB"] * (word_count - 2), "EIB"]
        return [
            next(self._indices[prefix, label] for prefix in prefixes + "SE" if (prefix, label) in self._indices)
            for prefixes in preferences
        ]

    def encode_spans(self, spans: Iterable[WordSpan], word_count: int) -> np.ndarray:
        tags = np.full(word_count, self._indices[OUTSIDE, ""])
        for start, end, label in spans:
            tags[start:end] = self.get_entity_tags(label, end - start)
        return tags

    def decode_spans(self, tags: np.ndarray) -> list[WordSpan]:
        is_entity = ~self.is_outside[tags]
        is_boundary = np.ones(len(tags) + 1, bool)
        is_boundary[1:-1] = ~self.continues[tags[:-1], tags[1:]]
        starts, ends = np.flatnonzero(is_entity & is_boundary[:-1]), np.flatnonzero(is_entity & is_boundary[1:]) + 1
        return [
            WordSpan(start, end, self._parts[tags[start]][1])
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
