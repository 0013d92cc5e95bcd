"""One CSV or TSV row per mention."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from sidelight.document import Document, Entity, Sentence
from sidelight.rendering.highlights import format_context, select_entities

COLUMN_NAMES = ("document_id", "sentence", "start", "end", "text", "label", "kb_id", "score")
FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
# Each row repeats its sentence, so an unbounded sentence would make the output quadratic.
MAX_EXCERPT_MARGIN = 1000


@dataclass(frozen=True)
class SpreadsheetRenderer:
    """`field_names` are the pass-through fields that get a column."""

    delimiter: str = ","
    field_names: Sequence[str] = ()
    include_contexts: bool = False

    def render_header(self) -> str:
        names = [*COLUMN_NAMES, "contexts"] if self.include_contexts else list(COLUMN_NAMES)
        field_names = [f"input_{name}" if name in names else name for name in self.field_names]
        return "\ufeff" + format_rows([names + field_names], self.delimiter)

    def render_document(self, document: Document) -> str:
        return format_rows(self._generate_rows(document), self.delimiter)

    def render_footer(self) -> str:
        return ""

    def _generate_rows(self, document: Document) -> Iterator[list[object]]:
        field_values = [document.fields.get(name) for name in self.field_names]
        for sentence in document.sentences:
            contexts = ["\n".join(map(format_context, sentence.contexts))] if self.include_contexts else []
            for entity in select_entities(document, sentence.start, sentence.end):
                score = None if entity.score is None else round(entity.score, 4)
                mention = [entity.start, entity.end, entity.text, entity.label, entity.kb_id, score]
                yield [document.id, _get_excerpt(document, sentence, entity), *mention, *contexts, *field_values]


def format_rows(rows: Iterable[Sequence[object]], delimiter: str) -> str:
    buffer = io.StringIO(newline="")
    csv.writer(buffer, delimiter=delimiter).writerows(map(_format_cell, row) for row in rows)
    return buffer.getvalue()


def _get_excerpt(document: Document, sentence: Sentence, entity: Entity) -> str:
    start = max(sentence.start, entity.start - MAX_EXCERPT_MARGIN)
    end = min(sentence.end, entity.end + MAX_EXCERPT_MARGIN)
    return ("…" if start > sentence.start else "") + document.text[start:end] + ("…" if end < sentence.end else "")


def _format_cell(value: object) -> str:
    """Return `value` as text that a spreadsheet does not evaluate."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return f"'{text}" if text.startswith(FORMULA_PREFIXES) else text
