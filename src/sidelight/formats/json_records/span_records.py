"""Records with a text and spans: Sidelight's own, doccano's, Prodigy's and similar shapes."""

from collections import defaultdict
from typing import Any

from sidelight.document import Context, Document, Sentence, Span
from sidelight.formats.findings import quote_value
from sidelight.formats.json_records.fields import SPAN_FIELDS, find_field, get_document_id, parse_span
from sidelight.formats.read_state import ReadState
from sidelight.formats.records import CONTEXTS_FIELD, WORD_OFFSETS_FIELD
from sidelight.formats.spans import convert_utf16_offsets, resolve_annotations


def find_span_field(record: dict[str, Any], tag_column: str | None = None) -> str | None:
    """Return the key of the spans. An empty `entities` counts, because a tagger's output passes gold through."""
    keys = [find_field(record, [name], list) for name in ([tag_column] if tag_column else SPAN_FIELDS)]
    keys_of_spans = [key for key in keys if key and all(isinstance(item, dict | list) for item in record[key])]
    keys_of_spans.sort(key=lambda key: key != "entities" and not record[key])
    return next(iter(keys_of_spans), None)


def read_span_record(
    record: dict[str, Any], text_key: str, span_key: str | None, line: int, state: ReadState
) -> Document:
    text = record[text_key]
    annotations = [parse_span(span, line, state) for span in record[span_key]] if span_key else []
    entities = resolve_annotations(text, convert_utf16_offsets(text, annotations, state), state)
    document_id = get_document_id(record)
    consumed = {text_key, span_key, "id" if document_id is not None or record.get("id") is None else None}
    sentences: tuple[Sentence, ...] = ()
    is_tokenised = _is_nested_list(record.get(WORD_OFFSETS_FIELD))
    if is_tokenised:
        contexts = _group_contexts(record.get(CONTEXTS_FIELD))
        sentences = _build_sentences(text, record[WORD_OFFSETS_FIELD], contexts, line, state)
        consumed |= {WORD_OFFSETS_FIELD, CONTEXTS_FIELD if contexts else None}
    fields = {key: value for key, value in record.items() if key not in consumed}
    return Document(text, entities, document_id, sentences, is_tokenised, fields, state.source, line)


def _is_nested_list(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(item, list) and item and isinstance(item[0], list) for item in value
    )


def _group_contexts(items: Any) -> dict[int, list[Context]]:
    """Return contexts by their sentence's start, or none if `items` is a user's field of another shape."""
    contexts = defaultdict(list)
    for item in items if isinstance(items, list) else []:
        if not (isinstance(item, dict) and isinstance(item.get("start"), int) and isinstance(item.get("text"), str)):
            return {}
        contexts[item["start"]].append(Context(item["text"], item.get("source"), item.get("line")))
    return contexts


def _build_sentences(
    text: str, word_offsets: list[list[Any]], contexts: dict[int, list[Context]], line: int, state: ReadState
) -> tuple[Sentence, ...]:
    sentences = []
    previous_end = 0
    for pairs in word_offsets:
        spans: list[Span] = []
        for pair in pairs:
            is_pair = isinstance(pair, list) and list(map(type, pair)) == [int, int]
            if not is_pair or not previous_end <= pair[0] < pair[1] <= len(text):
                message = f"{WORD_OFFSETS_FIELD} has {quote_value(pair)}, which is not the next word of the text"
                raise state.build_error(line, f"{message}. Remove the field if the text was edited.")
            spans.append((pair[0], pair[1]))
            previous_end = pair[1]
        start = spans[0][0]
        sentences.append(Sentence(text[start:previous_end], tuple(spans), tuple(contexts.get(start, ()))))
    return tuple(sentences)
