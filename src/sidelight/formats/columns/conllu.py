"""CoNLL-U with entity tags in the MISC column."""

import re
from collections.abc import Iterable, Iterator

from sidelight.document import Document
from sidelight.formats.columns.conll import read_conll
from sidelight.formats.columns.sentences import RowGroup, assemble_documents
from sidelight.formats.findings import quote_value
from sidelight.formats.read_state import ReadState
from sidelight.formats.streams import TextStream
from sidelight.tag_schemes import OUTSIDE, parse_tag

COLUMN_COUNT = 10
_TAG_ATTRIBUTES = ("ne", "ner", "name", "namedentity", "ner_tag")
_WORD_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")


def read_conllu(stream: TextStream, state: ReadState) -> Iterator[Document]:
    """Yield documents. `--tag-column` names the MISC attribute, or is a column number."""
    if (state.options.tag_column or "").lstrip("-").isdecimal():
        yield from read_conll(stream, state)
        return
    parser = _SentenceParser(state)
    yield from assemble_documents(parser.group_lines(stream.iterate_lines()), state)
    if state.require_annotations and not parser.has_tags:
        message = (
            "the MISC column has no entity tags, such as NE=B-PER. Give their attribute or column with --tag-column."
        )
        raise state.build_error(None, message)


class _SentenceParser:
    def __init__(self, state: ReadState) -> None:
        self._state = state
        self._attribute_names = (state.options.tag_column.lower(),) if state.options.tag_column else _TAG_ATTRIBUTES
        self._multiword_end = 0
        self._multiword_separator = " "
        self._multiword_form = ""
        self.has_tags = False

    def group_lines(self, lines: Iterable[str]) -> Iterator[RowGroup]:
        group = RowGroup()
        for number, line in enumerate(lines, 1):
            line = line.strip(" \t\r\n")
            if group.words and (not line or line.startswith(("1\t", "1-", "# sent_id", "# newdoc"))):
                yield group
                group, self._multiword_end = RowGroup(), 0
            if line.startswith("#"):
                group.apply_comment(line)
            elif line:
                self._add_row(group, line, number)
        if group.words:
            yield group

    def _add_row(self, group: RowGroup, line: str, number: int) -> None:
        cells = line.split("\t") if "\t" in line else line.split()
        match = _WORD_ID.fullmatch(cells[0])
        if len(cells) != COLUMN_COUNT:
            message = f"the row has {len(cells)} columns instead of {COLUMN_COUNT}. Write _ in an empty column."
            raise self._state.build_error(number, message)
        if not match:
            raise self._state.build_error(number, f"the ID {quote_value(cells[0])} is not a word number. Correct it.")
        attributes = {name.lower(): value for name, _, value in (item.partition("=") for item in cells[-1].split("|"))}
        separator = "" if attributes.get("spaceafter", "").lower() == "no" else " "
        tag = self._find_tag(attributes, cells[-1])
        if match[2] == "-":
            self._multiword_end, self._multiword_separator, self._multiword_form = int(match[3]), separator, cells[1]
        elif not match[2]:
            group.add_word(cells[1], tag, number, self._state.source)
            group.separators = group.separators or []
            group.separators.append(self._choose_separator(int(match[1]), cells[1], separator))
        if match[2] and tag != OUTSIDE:
            self._state.add_finding("ignored tags on multiword tokens and empty nodes", number, tag)

    def _choose_separator(self, word_id: int, word: str, separator: str) -> str:
        """Join the words of a multiword token that spell it (do, n't) and separate the others (de, el)."""
        if word_id >= self._multiword_end:
            return self._multiword_separator if word_id == self._multiword_end else separator
        is_prefix = self._multiword_form.startswith(word) and len(self._multiword_form) > len(word) + 1
        self._multiword_form = self._multiword_form.removeprefix(word)
        return "" if is_prefix else " "

    def _find_tag(self, attributes: dict[str, str], misc: str) -> str:
        tag = next((attributes[name] for name in self._attribute_names if name in attributes), None)
        if tag is None:
            tag = next((item for item in misc.split("|") if "=" not in item and parse_tag(item).prefix), None)
        self.has_tags |= tag is not None
        return OUTSIDE if tag is None else tag
