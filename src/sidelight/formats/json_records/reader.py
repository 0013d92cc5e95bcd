"""Dispatch of each JSON record to the reader of its shape."""

from collections.abc import Iterator
from typing import Any

from sidelight.document import Document
from sidelight.formats.findings import quote_value
from sidelight.formats.json_records import label_studio, prodigy
from sidelight.formats.json_records.fields import TEXT_FIELDS, TOKEN_FIELDS, find_field
from sidelight.formats.json_records.span_records import find_span_field, read_span_record
from sidelight.formats.json_records.token_records import find_tag_fields, find_token_field, read_token_record
from sidelight.formats.json_records.values import iterate_json_values
from sidelight.formats.read_state import ReadState
from sidelight.formats.records import WORD_OFFSETS_FIELD
from sidelight.formats.streams import TextStream
from sidelight.formats.tag_decoding import TagDecoder

_WRAPPER_FIELDS = ("data", "annotations", "examples", "documents", "records", "tasks", "sentences", "items")


def read_json(stream: TextStream, state: ReadState) -> Iterator[Document]:
    reader = _RecordReader(state, has_answers=prodigy.ANSWER_PATTERN.search(stream.peek_text()) is not None)
    for line, value in iterate_json_values(stream):
        for record in _unwrap_records(value, line, state):
            if (document := reader.read_record(record, line)) is not None:
                yield document


def _unwrap_records(value: Any, line: int, state: ReadState) -> Iterator[dict[str, Any]]:
    """Yield `value` itself, the records of a wrapper object, or spaCy's `[text, {"entities": …}]` as a record."""
    if isinstance(value, list) and list(map(type, value)) == [str, dict]:
        yield {"text": value[0], **value[1]}
    elif isinstance(value, dict):
        text_names = [*filter(None, [state.options.text_column]), *TEXT_FIELDS]
        is_record = find_field(value, text_names, str) or find_field(value, TOKEN_FIELDS, list)
        wrapper_key = (
            None if is_record or isinstance(value.get("data"), dict) else find_field(value, _WRAPPER_FIELDS, list)
        )
        if wrapper_key is None or state.options.text_column in value:
            yield value
        else:
            for item in value[wrapper_key]:
                yield from _unwrap_records(item, line, state)
    elif value is None:
        state.add_finding("skipped null records", line)
    else:
        message = f'expected an object such as {{"text": …, "entities": […]}}, found {quote_value(value)}'
        raise state.build_error(line, f"{message}. Correct the record, or give --format if this is not JSON.")


class _RecordReader:
    def __init__(self, state: ReadState, has_answers: bool) -> None:
        self._state = state
        self._decoder = TagDecoder(state)
        self._is_prodigy_file = has_answers or state.options.format == "prodigy"
        self._task_ids: set[str] = set()

    def read_record(self, record: dict[str, Any], line: int) -> Document | None:
        state, options = self._state, self._state.options
        if label_studio.is_label_studio_task(record):
            return label_studio.read_task(record, line, state)
        text_key = find_field(record, [options.text_column] if options.text_column else TEXT_FIELDS, str)
        span_key = find_span_field(record, options.tag_column)
        token_key = find_token_field(record, options.text_column)
        if token_key and WORD_OFFSETS_FIELD not in record:
            has_tags = any(record[key] for key in find_tag_fields(record, options.tag_column))
            has_own_spans = span_key is not None and (span_key == "entities" or not has_tags)
            if text_key is None or (not has_own_spans and (has_tags or not state.require_annotations)):
                return read_token_record(record, token_key, line, self._decoder, state)
        if text_key is None:
            message = f"the record has no text or tokens; its fields are {quote_value(list(record), 200)}"
            raise state.build_error(line, f"{message}. Name the field with --text-column.")
        if not state.require_annotations:
            return read_span_record(record, text_key, None, line, state)
        if not self._check_gold(record, span_key, line):
            return None
        return read_span_record(record, text_key, span_key, line, state)

    def _check_gold(self, record: dict[str, Any], span_key: str | None, line: int) -> bool:
        """Return whether the record is gold, and count it if not. A record of an unknown tool must have spans."""
        if prodigy.is_prodigy_task(record) or (self._is_prodigy_file and span_key in (None, "spans")):
            reason, task_id = prodigy.find_skip_reason(record), record.get("_input_hash")
        elif label_studio.is_minimal_task(record):
            is_unlabelled = not record["annotation_id"] and span_key is None
            reason = "cancelled" if record.get("was_cancelled") else "unlabelled" if is_unlabelled else None
            task_id = record.get("id")
            if span_key is None and any(isinstance(value, list) for value in record.values()):
                self._raise_missing_spans(record, line)
        else:
            if span_key is None:
                self._raise_missing_spans(record, line)
            return True
        if reason:
            self._state.add_finding(f"skipped tasks that are {reason}", line)
        elif task_id is not None:
            if str(task_id) in self._task_ids:
                self._state.add_finding("further annotations of a task, each read as a document", line)
            self._task_ids.add(str(task_id))
        return reason is None

    def _raise_missing_spans(self, record: dict[str, Any], line: int) -> None:
        raise self._state.build_error(
            line,
            f"the record has no list of entity spans; its fields are {quote_value(list(record), 200)}. "
            'Name the list with --tag-column, or write "entities": [] for a text without entities.',
        )
