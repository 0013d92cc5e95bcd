"""Validation and decoding of the tags of one file."""

import re
from collections.abc import Sequence

from sidelight.formats.findings import quote_value
from sidelight.formats.read_state import ReadState
from sidelight.tag_schemes import OUTSIDE, Tag, WordRange, find_ranges, is_well_formed, parse_tag

MAX_PENDING_FINDINGS = 1000
_NUMBER = re.compile(r"-?\d+(\.0)?")
_BARE_LABEL = re.compile(r"(?![A-Za-z][-_])[^\W\d_][\w ./&:$+-]*")
_STACKED_TAG = re.compile(r".*[|;,+ ][BIESLU]-")


class TagDecoder:
    """Decodes a file's sentences in order. A file has either prefixed tags or bare labels, never both."""

    def __init__(self, state: ReadState) -> None:
        self._state = state
        self._parsed_tags: dict[str, Tag] = {}
        self._first_occurrences: dict[bool, tuple[str, int]] = {}
        self._has_end_tags = False
        self._has_initial_begin_tags = False
        self._pending_findings: list[tuple[int, str]] = []

    def decode_sentence(self, tags: Sequence[str], lines: Sequence[int]) -> list[WordRange]:
        """Return the entities of `tags` with mapped labels. `lines` has the line number of each tag."""
        cache = self._parsed_tags
        parsed_tags = [cache.get(tag) or self._parse_new_tag(tag, line) for tag, line in zip(tags, lines, strict=True)]
        ranges = []
        for word_range in find_ranges(parsed_tags):
            start, end, label = word_range
            if not is_well_formed(word_range, parsed_tags, self._has_end_tags):
                if not self._accept_ill_formed(tags[start:end], lines[start]):
                    continue
            elif not self._has_initial_begin_tags:  # IOB1 has B- only directly after an entity of the same label.
                self._has_initial_begin_tags = start == 0 or parsed_tags[start - 1].label != label
            if new_label := self._state.resolve_label(label, lines[start]):
                ranges.append(WordRange(start, end, new_label))
        while self._pending_findings and self._has_initial_begin_tags:
            self._state.add_finding("kept entities with an ill-formed tag sequence", *self._pending_findings.pop(0))
        return ranges

    def _accept_ill_formed(self, tags: Sequence[str], line: int) -> bool:
        """Return whether the entity is kept. Its finding is deferred until the file is known not to be IOB1."""
        detail = " ".join(tags[:10])
        if self._state.options.strict:
            self._state.add_finding("dropped entities with an ill-formed tag sequence", line, detail)
            return False
        if self._has_initial_begin_tags or len(self._pending_findings) < MAX_PENDING_FINDINGS:
            self._pending_findings.append((line, detail))
        return True

    def _parse_new_tag(self, raw_tag: str, line: int) -> Tag:
        name = self._map_tag(raw_tag.strip())
        tag = parse_tag(name)
        if _NUMBER.fullmatch(name):
            raise self._state.build_error(
                line,
                f"the tags are numbers, and {name} has no name. "
                "Give the names with --label-map, such as --label-map 0=O,1=B-PER,2=I-PER.",
            )
        if not name:
            raise self._state.build_error(line, "the tag is empty. Write O for a word outside any entity.")
        if _STACKED_TAG.match(name) or (not tag.prefix and not _BARE_LABEL.fullmatch(name)):
            raise self._state.build_error(line, f"{quote_value(name)} is not a known tag. {_describe_remedy(name)}")
        if tag.prefix != OUTSIDE:
            self._check_style(name, bool(tag.prefix), line)
        self._has_end_tags |= tag.prefix in ("E", "S")
        self._parsed_tags[raw_tag] = tag
        return tag

    def _map_tag(self, name: str) -> str:
        """Apply a label-map entry for the whole tag. Bare labels are mapped after decoding instead."""
        new_name = self._state.options.label_map.get(name)
        if new_name is None or name == "*":
            return name
        is_bare_label = not parse_tag(name).prefix and _BARE_LABEL.fullmatch(name)
        keeps_style = parse_tag(new_name).prefix in ("", OUTSIDE) and True not in self._first_occurrences
        return name if is_bare_label and keeps_style else new_name

    def _check_style(self, name: str, has_prefix: bool, line: int) -> None:
        self._first_occurrences.setdefault(has_prefix, (name, line))
        if len(self._first_occurrences) == 2:
            (bare, bare_line), (prefixed, prefixed_line) = self._first_occurrences[False], self._first_occurrences[True]
            if self._state.options.label_map.get(bare) == OUTSIDE:
                return
            raise self._state.build_error(
                bare_line,
                f"the tag {quote_value(bare)} has no prefix, unlike {quote_value(prefixed)} on line {prefixed_line}. "
                + _describe_remedy(bare)
                + (" If the row is a header, name its tag column with --tag-column." if bare_line == 1 else ""),
            )


def _describe_remedy(name: str) -> str:
    return f"Write O or a tag such as B-PER, or map it with --label-map {quote_value(name + '=O')}."
