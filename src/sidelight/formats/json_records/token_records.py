"""Records with a list of tokens, and either tags or spans that count tokens."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sidelight.document import Document
from sidelight.formats.findings import quote_value
from sidelight.formats.json_records.fields import (
    SPAN_FIELDS,
    TAG_FIELDS,
    TOKEN_FIELDS,
    find_field,
    get_document_id,
    parse_span,
)
from sidelight.formats.read_state import ReadState
from sidelight.formats.spans import Annotation, resolve_annotations
from sidelight.formats.tag_decoding import TagDecoder
from sidelight.formats.tokenised import DocumentBuilder, TaggedSentence


def find_token_field(record: dict[str, Any], text_column: str | None = None) -> str | None:
    """Return the key of a list of strings, or of a list of such lists, one for each sentence."""
    for name in [text_column] if text_column else TOKEN_FIELDS:
        key = find_field(record, [name], list)
        if key is not None and all(isinstance(item, str | int | float | list) for item in record[key]):
            return key
    return None


def find_tag_fields(record: dict[str, Any], tag_column: str | None = None) -> list[str]:
    keys = (find_field(record, [name], list) for name in ([tag_column] if tag_column else TAG_FIELDS))
    return [key for key in keys if key is not None and not any(map(_is_span, record[key]))]


def read_token_record(
    record: dict[str, Any], token_key: str, line: int, decoder: TagDecoder, state: ReadState
) -> Document:
    tag_keys = find_tag_fields(record, state.options.tag_column) if state.require_annotations else []
    if len(tag_keys) > 1:
        state.add_finding(
            f"records with several tag fields, of which {tag_keys[0]!r} was read (see --tag-column)", line
        )
    tag_key = next((key for key in tag_keys if record[key] or not record[token_key]), None)
    span_key = None
    if tag_key is None and state.require_annotations:
        span_key = find_field(record, [state.options.tag_column] if state.options.tag_column else SPAN_FIELDS, list)
        if span_key is None or (span_key in tag_keys and span_key.endswith("tags")):
            message = f"the record has tokens but no tags; its fields are {quote_value(list(record), 200)}"
            raise state.build_error(line, f"{message}. Name the list of tags with --tag-column.")
    builder = DocumentBuilder(state, get_document_id(record))
    for words, tags in _pair_sentences(record[token_key], record[tag_key] if tag_key else None, line, state):
        ranges = decoder.decode_sentence(tags, [line] * len(tags))
        builder.add_sentence(TaggedSentence(words, ranges, line, _get_separators(record, len(words))))
    document = builder.build_document()
    if span_key:
        annotations = [_convert_token_span(span, record[token_key], document, line, state) for span in record[span_key]]
        document = replace(document, entities=resolve_annotations(document.text, annotations, state))
    consumed = {token_key, tag_key, span_key, "id" if document.id is not None else None}
    return replace(document, fields={key: value for key, value in record.items() if key not in consumed}, line=line)


def _is_span(item: Any) -> bool:
    return isinstance(item, dict) or (isinstance(item, list) and list(map(type, item[:3])) == [int, int, str])


def _get_separators(record: dict[str, Any], word_count: int) -> list[str] | None:
    flags = record.get("trailing_whitespace", record.get("spaces"))
    if isinstance(flags, list) and len(flags) == word_count:
        return [" " if flag else "" for flag in flags]
    return None


def _pair_sentences(
    tokens: list[Any], tags: list[Any] | None, line: int, state: ReadState
) -> Iterator[tuple[list[str], list[str]]]:
    if tags is not None and len(tags) != len(tokens):
        raise state.build_error(
            line, f"the record has {len(tokens)} tokens but {len(tags)} tags. Give one tag per token."
        )
    if tokens and all(isinstance(item, list) for item in [*tokens, *(tags or [])]):
        for index, sentence in enumerate(tokens):
            yield from _pair_sentences(sentence, tags[index] if tags else None, line, state)
        return
    for item in [*tokens, *(tags or [])]:
        if type(item) not in (str, int, float):
            raise state.build_error(line, f"the token or tag {quote_value(item)} is not a string. Correct the record.")
    yield list(map(str, tokens)), list(map(str, tags or []))


def _convert_token_span(span: Any, tokens: list[Any], document: Document, line: int, state: ReadState) -> Annotation:
    """Convert token indexes to offsets. An object's `end` is exclusive (SpERT); a triple's is inclusive (GLiNER)."""
    annotation = parse_span(span, line, state)
    word_spans = [word_span for sentence in document.sentences for word_span in sentence.word_spans]
    end = annotation.end + isinstance(span, list)
    if len(word_spans) != len(tokens) or not 0 <= annotation.start < end <= len(tokens):
        message = f"the span {quote_value(span)} is not a range of the {len(tokens)} non-blank tokens"
        raise state.build_error(line, f'{message}. Correct it, or add a "text" field if it counts characters.')
    convention = "inclusive" if isinstance(span, list) else "exclusive"
    state.add_finding(f"spans read as token indexes, end {convention}", line, quote_value(span))
    return replace(annotation, start=word_spans[annotation.start][0], end=word_spans[end - 1][1])
