"""Lookup of the fields that different tools name differently."""

from collections.abc import Iterable, Mapping
from typing import Any

from sidelight.formats.findings import quote_value
from sidelight.formats.read_state import ReadState
from sidelight.formats.spans import Annotation

TEXT_FIELDS = ("text", "content", "sentence", "document", "full_text", "source_text", "data")
TOKEN_FIELDS = ("tokens", "words", "tokenized_text", "token", "sentence", "text")
TAG_FIELDS = ("ner_tags", "tags", "ner", "labels", "label", "bio_tags", "ner_labels", "entity_tags", "tag")
SPAN_FIELDS = ("entities", "spans", "label", "labels", "ents", "annotations", "entity_list", "mentions", "ner")

_START_FIELDS = ("start", "start_offset", "start_char", "begin", "startoffset", "start_idx")
_END_FIELDS = ("end", "end_offset", "end_char", "endoffset", "end_idx")
_LABEL_FIELDS = ("label", "labels", "type", "entity_type", "entity_group", "tag", "category", "entity")


def find_field(record: Mapping[str, Any], names: Iterable[str], kind: type | tuple[type, ...] = object) -> str | None:
    """Return the key of the first of `names` whose value is a `kind`. Letter case is ignored."""
    for name in names:
        for key in [name] if name in record else (key for key in record if key.lower() == name.lower()):
            if isinstance(record[key], kind):
                return key
    return None


def get_value(record: Mapping[str, Any], names: Iterable[str], kind: type | tuple[type, ...] = object) -> Any:
    key = find_field(record, names, kind)
    return None if key is None else record[key]


def get_document_id(record: Mapping[str, Any]) -> str | None:
    value = record.get("id")
    return str(value) if isinstance(value, str | int | float) else None


def parse_span(span: Any, line: int, state: ReadState) -> Annotation:
    """Parse `[start, end, label]`, or an object with those fields."""
    text = kb_id = score = None
    start = end = label = None
    if isinstance(span, list) and len(span) >= 3:
        start, end, label = span[:3]
    elif isinstance(span, dict):
        start, end = get_value(span, _START_FIELDS), get_value(span, _END_FIELDS)
        pair = get_value(span, ("span", "offsets", "offset"), list)
        if start is None and pair and len(pair) == 2:
            start, end = pair
        label = get_value(span, _LABEL_FIELDS, (str, int, list))
        text = get_value(span, ("text", "name"), str)
        kb_id = get_value(span, ("kb_id",), (str, int))
        score = get_value(span, ("score",), (int, float))
    start, end, label = _parse_offset(start), _parse_offset(end), _parse_label(label, line, state)
    if start is None or end is None or not label:
        raise state.build_error(
            line,
            f"the span {quote_value(span, 100)} lacks an integer start, an integer end or a label. "
            'Write {"start": 0, "end": 4, "label": "PER"} or [0, 4, "PER"].',
        )
    return Annotation(start, end, label, line, text, None if kb_id in (None, "") else str(kb_id), score)


def _parse_offset(value: Any) -> int | None:
    if isinstance(value, str) and value.isdecimal() and len(value) < 16:
        return int(value)
    return int(value) if type(value) is int or (isinstance(value, float) and value.is_integer()) else None


def _parse_label(value: Any, line: int, state: ReadState) -> str | None:
    if isinstance(value, list) and value:
        if len(value) > 1:
            state.add_finding("spans with several labels, of which the first was read", line, quote_value(value))
        value = value[0]
    if type(value) is int:
        if not {str(value), "*"} & state.options.label_map.keys():
            message = f"the labels are numbers, and {value} has no name. Give it with --label-map {value}=NAME."
            raise state.build_error(line, message)
        return str(value)
    return value.strip() if isinstance(value, str) else None
