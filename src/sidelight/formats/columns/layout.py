"""Choice of the word, tag, sentence and document columns."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sidelight.formats.columns.rows import WHITESPACE
from sidelight.formats.columns.sample import TAG_NAME, WORD_NAME, Sample
from sidelight.formats.read_state import ReadState
from sidelight.tag_schemes import OUTSIDE, parse_tag

logger = logging.getLogger(__name__)

_SENTENCE_NAME = re.compile(r"sent(ence)?[ _.-]*(#|id|idx|index|no\.?|num|number)?")
_DOCUMENT_NAME = re.compile(r"(doc|document|article|file|tweet)[ _.-]*(#|id|idx|index|no\.?|num|number|name)?")
_POS_NAME = re.compile(r"[ux]?pos([ _]?tag)?")
_SYNTACTIC_LABELS = frozenset(
    ["NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "NC", "VC", "PC"]
)
_ROW_NUMBER = re.compile(r"(sentence:? ?)?\d+([-.]\d+)?|", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """Column indexes from 0. A change of value in the sentence or document column starts a new one."""

    delimiter: str
    header: list[str]
    header_line: int
    column_count: int
    word_column: int
    tag_column: int
    sentence_column: int | None
    document_column: int | None


def is_token_table(sample: Sample) -> bool:
    """Return whether the sample is clearly one tagged word per row, rather than prose or a table of texts."""
    if len(sample.columns) < 2 or sample.irregular_row_count > len(sample.rows) / 2:
        return False
    tag_columns = _find_tag_columns(sample)
    if not tag_columns:
        return False
    words, tags = sample.columns[_find_word_column(sample, tag_columns)], sample.columns[tag_columns[0]]
    if sum(" " in word for word in words) > len(words) / 2:
        return False
    has_outside = OUTSIDE in tags or "o" in tags
    has_begin = any(tag.startswith(("B-", "I-")) for tag in tags)
    if sample.header or "\t" in sample.rows[0][1]:
        return has_begin or tags.count(OUTSIDE) >= len(tags) / 4 or sample.tag_shares[tag_columns[0]] == 1
    is_mostly_outside = tags.count(OUTSIDE) >= len(tags) / (4 if len(sample.columns) == 2 else 2)
    return len(tags) > 1 and (has_begin or (has_outside and is_mostly_outside))


def choose_layout(sample: Sample, state: ReadState) -> Layout:
    options = state.options
    tag_columns = _find_tag_columns(sample)
    if options.tag_column and len(sample.columns) > 1:
        tag_column = _resolve_column(options.tag_column, "--tag-column", sample, state)
    else:
        tag_column = _choose_tag_column(sample, tag_columns, state)
    if options.text_column:
        word_column = _resolve_column(options.text_column, "--text-column", sample, state)
    else:
        word_column = _find_word_column(sample, [tag_column, *tag_columns])
    if word_column == tag_column or (not options.text_column and _find_named_column(sample, _POS_NAME) == word_column):
        message = f"found tags in column {tag_column + 1} but no column of words. Name it with --text-column."
        raise state.build_error(None, message)
    sentence_column = _find_named_column(sample, _SENTENCE_NAME)
    if sentence_column is None:
        sentence_column = _find_unnamed_sentence_column(sample, min(word_column, tag_column))
    return Layout(
        sample.delimiter,
        sample.header,
        sample.header_line,
        len(sample.columns),
        word_column,
        tag_column,
        sentence_column,
        _find_named_column(sample, _DOCUMENT_NAME),
    )


def _find_tag_columns(sample: Sample) -> list[int]:
    """Return the columns of prefixed entity tags or, without any, those of bare labels."""
    prefixed, bare = [], []
    for index, (column, share) in enumerate(zip(sample.columns, sample.tag_shares, strict=True)):
        tags = [parse_tag(cell) for cell in column]
        labels = [tag.label for tag in tags if tag.prefix not in ("", OUTSIDE)]
        if sum(label.upper() in _SYNTACTIC_LABELS for label in labels) > len(labels) / 2 and index + 1 < len(
            sample.columns
        ):
            continue
        outside_count = sum(tag.prefix == OUTSIDE for tag in tags)
        if share > 0.5 and (index > 0 or share > max(sample.tag_shares[1:], default=0)):
            prefixed.append(index)
        elif index > 0 and (outside_count >= len(tags) / 5 or share == 0.5):
            bare.append(index)
    return sorted(prefixed + [index for index in bare if not prefixed or sample.tag_shares[index] > 0.2])


def _choose_tag_column(sample: Sample, tag_columns: Sequence[int], state: ReadState) -> int:
    if not tag_columns:
        return _choose_fallback_column(sample, state)
    if state.options.is_prediction:
        chosen = tag_columns[-1]
    else:
        chosen = next((index for index in tag_columns if set(sample.columns[index]) != {OUTSIDE}), tag_columns[0])
    if len(tag_columns) > 1:
        numbers = ", ".join(str(index + 1) for index in tag_columns)
        message = "%s: columns %s hold entity tags; reading column %d. Choose another with --tag-column."
        logger.warning(message, state.source, numbers, chosen + 1)
    return chosen


def _choose_fallback_column(sample: Sample, state: ReadState) -> int:
    """Return a column that is named as tags, or a last column of integers or mapped tags."""
    if len(sample.columns) > 1 and sample.irregular_row_count <= len(sample.rows):
        named_column = _find_named_column(sample, TAG_NAME)
        words = sample.columns[_find_word_column(sample, [])]
        if sum(" " in word for word in words) <= len(words) / 2:
            if named_column is not None:
                return named_column
            if all(cell.isdecimal() or cell in state.options.label_map for cell in set(sample.columns[-1])):
                return len(sample.columns) - 1
    raise state.build_error(
        sample.rows[0][0] if sample.rows else None,
        "found no column of entity tags, such as O and B-PER. The input must be annotated: one word and its tag per "
        "row, JSON, PubTator, brat or DocBin. If it is, give --tag-column, --format or --encoding.",
    )


def _find_word_column(sample: Sample, tag_columns: Sequence[int]) -> int:
    indexes = [index for index in range(len(sample.columns)) if index not in tag_columns] or [0]
    named = [index for index in indexes if index < len(sample.header) and WORD_NAME.fullmatch(sample.header[index])]
    if named:
        return min(named, key=lambda index: sample.header[index] == "text")
    id_columns = (_find_named_column(sample, _SENTENCE_NAME), _find_named_column(sample, _DOCUMENT_NAME))
    for index in indexes:
        column = sample.columns[index]
        is_constant = len(column) >= 20 and sum(left == right for left, right in pairwise(column)) > 0.7 * len(column)
        if index not in id_columns and not is_constant and not all(map(_ROW_NUMBER.fullmatch, column)):
            return index
    return indexes[0]


def _find_unnamed_sentence_column(sample: Sample, end: int) -> int | None:
    """Return a column before `end` whose value repeats from row to row, in a table without empty rows."""
    line_numbers = [number for number, _, _ in sample.rows]
    if sample.delimiter == WHITESPACE and line_numbers[-1] - line_numbers[0] >= len(line_numbers):
        return None
    for index in reversed(range(end)):
        column = sample.columns[index]
        if sum(left == right or not right for left, right in pairwise(column)) >= len(column) / 3:
            return index
    return None


def _find_named_column(sample: Sample, pattern: re.Pattern[str]) -> int | None:
    names = sample.header[: len(sample.columns)]
    return next((index for index, name in enumerate(names) if pattern.fullmatch(name)), None)


def _resolve_column(name: str, option: str, sample: Sample, state: ReadState) -> int:
    column_count = len(sample.columns)
    if name.lower() in sample.header[:column_count]:
        return sample.header.index(name.lower())
    if re.fullmatch(r"-?\d{1,9}", name) and 1 <= abs(int(name)) <= column_count:
        return int(name) - 1 if int(name) > 0 else column_count + int(name)
    names = f", or one of {', '.join(sample.header)}" if sample.header else ""
    raise state.build_error(None, f"{option} {name} is not a column. Give a number from 1 to {column_count}{names}.")
