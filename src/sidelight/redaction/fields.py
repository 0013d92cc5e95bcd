"""Removal of a document's names from its id and its other fields."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sidelight.errors import SidelightError
from sidelight.redaction.mentions import merge_mentions
from sidelight.redaction.name_index import NameIndex
from sidelight.redaction.placeholders import Placeholders

MAX_FIELD_DEPTH = 100

_ANNOTATION_FIELD = re.compile(r"(input_)*(entities|ents|spans|tokens|contexts)", re.IGNORECASE)


def is_annotation(name: str, value: Any) -> bool:
    """Return whether a field annotates the original text. Its offsets, links and passages would identify the names."""
    has_objects = isinstance(value, list) and any(isinstance(item, dict | list) for item in value)
    return has_objects and _ANNOTATION_FIELD.fullmatch(name) is not None


@dataclass(frozen=True)
class FieldRedactor:
    names: NameIndex
    placeholders: Placeholders

    def redact_fields(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Return `fields` without annotations, and without the names in keys, strings and numbers at any depth."""
        return self._redact_object({key: value for key, value in fields.items() if not is_annotation(key, value)}, 0)

    def redact_string(self, text: str, include_fragments: bool = False) -> str:
        mentions = merge_mentions(self.names.find_occurrences(text))
        if include_fragments and not mentions and (fragment := self.names.find_fragment(text)):
            mentions = [fragment]
        return self.placeholders.replace_mentions(text, mentions)[0]

    def _redact_object(self, values: Mapping[str, Any], depth: int) -> dict[str, Any]:
        redacted: dict[str, Any] = {}
        for index, (key, value) in enumerate(values.items(), 1):
            new_key = self.redact_string(str(key))
            while new_key in redacted:
                new_key += f"_{index}"
            redacted[new_key] = self._redact_value(value, depth + 1)
        return redacted

    def _redact_value(self, value: Any, depth: int) -> Any:
        if depth > MAX_FIELD_DEPTH:
            raise SidelightError(f"A record has over {MAX_FIELD_DEPTH} levels of nesting. Flatten or drop its fields.")
        if isinstance(value, Mapping):
            return self._redact_object(value, depth)
        if isinstance(value, list | tuple):
            return [self._redact_value(item, depth + 1) for item in value]
        if value is None or isinstance(value, bool):
            return value
        text = self.redact_string(str(value), include_fragments=isinstance(value, str))
        return value if text == str(value) else text
