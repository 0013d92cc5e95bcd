"""Sidelight's own JSON Lines record."""

import json
import re
from typing import Any

from sidelight.document import Document, Entity

WORD_OFFSETS_FIELD = "word_offsets"
CONTEXTS_FIELD = "contexts"
COLLISION_PREFIX = "input_"
_UNSAFE_CHARACTER = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def build_record(document: Document, include_contexts: bool = False) -> dict[str, Any]:
    """Return the JSON form of `document`.

    A tokenised document has `word_offsets`: for each sentence, a list of `[start, end]`. A field of
    `document.fields` whose name is taken by a different value is kept under the prefix `input_`.
    """
    record: dict[str, Any] = {
        "id": document.id,
        "text": document.text,
        "entities": [_build_entity_record(entity) for entity in document.entities],
    }
    if document.is_tokenised:
        record[WORD_OFFSETS_FIELD] = [list(map(list, sentence.word_spans)) for sentence in document.sentences]
    if include_contexts:
        record[CONTEXTS_FIELD] = [
            {"start": sentence.start, "end": sentence.end, "text": item.text, "source": item.source, "line": item.line}
            for sentence in document.sentences
            for item in sentence.contexts
        ]
    return merge_fields(record, document)


def merge_fields(record: dict[str, Any], document: Document) -> dict[str, Any]:
    """Add `document.fields` to `record` without overwriting a value, and return `record`."""
    for name, value in document.fields.items():
        is_same_value = name == "id" and str(value) == document.id or name in record and record[name] == value
        if name in record and not is_same_value:
            while name in record or name in document.fields:
                name = COLLISION_PREFIX + name
        record[name] = value
    return record


def serialise_record(record: dict[str, Any]) -> str:
    """Return one line of JSON. Surrogates, control characters and Unicode line separators are escaped."""
    line = json.dumps(record, ensure_ascii=False)
    return _UNSAFE_CHARACTER.sub(lambda match: f"\\u{ord(match.group()):04x}", line)


def _build_entity_record(entity: Entity) -> dict[str, Any]:
    record: dict[str, Any] = {"start": entity.start, "end": entity.end, "text": entity.text, "label": entity.label}
    if entity.score is not None:
        record["score"] = entity.score
    if entity.kb_id is not None:
        record["kb_id"] = entity.kb_id
    return record
