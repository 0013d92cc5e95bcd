"""Validation of offset annotations, and the rules for overlapping and discontinuous spans."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sidelight.document import Entity
from sidelight.formats.findings import quote_value
from sidelight.formats.read_state import ReadState


@dataclass(frozen=True, slots=True)
class Annotation:
    """A span as the file gives it. `text` is the file's copy of the annotated text, if it has one."""

    start: int
    end: int
    label: str
    line: int
    text: str | None = None
    kb_id: str | None = None
    score: float | None = None


def resolve_annotations(text: str, annotations: Sequence[Annotation], state: ReadState) -> tuple[Entity, ...]:
    """Return sorted, disjoint entities. Of overlapping spans the longest is kept, then the earliest."""
    candidates = [
        (entity, annotation.line)
        for annotation in annotations
        if (entity := _build_entity(text, annotation, state)) is not None
    ]
    candidates.sort(key=lambda item: (item[0].start - item[0].end, item[0].start))
    is_covered = bytearray(len(text))
    kept: dict[tuple[int, int, str], Entity] = {}
    for entity, line in candidates:
        key = (entity.start, entity.end, entity.label)
        # A span that is at least as long overlaps this one only if it covers one of its ends.
        if is_covered[entity.start] or is_covered[entity.end - 1]:
            kind = "dropped duplicate spans" if key in kept else "dropped spans that overlap a longer or earlier span"
            state.add_finding(kind, line, f"{quote_value(entity.text)} ({entity.label})")
        else:
            is_covered[entity.start : entity.end] = b"\x01" * len(entity.text)
            kept[key] = entity
    return tuple(kept[key] for key in sorted(kept))


def convert_utf16_offsets(text: str, annotations: Sequence[Annotation], state: ReadState) -> Sequence[Annotation]:
    """Convert offsets from UTF-16 units to code points if more of the annotations then match `text`."""
    if not annotations or text.isascii() or max(text) <= "\uffff":
        return annotations
    astral_indexes = (index for index, character in enumerate(text) if character > "\uffff")
    unit_offsets = [index + rank for rank, index in enumerate(astral_indexes)]
    converted = [
        replace(
            item,
            start=item.start - bisect_left(unit_offsets, item.start),
            end=item.end - bisect_left(unit_offsets, item.end),
        )
        for item in annotations
    ]
    if _count_matches(text, converted) <= _count_matches(text, annotations):
        return annotations
    state.add_finding("documents whose offsets were converted from UTF-16 units", annotations[0].line)
    return converted


def _count_matches(text: str, annotations: Sequence[Annotation]) -> int:
    return sum(item.text == text[item.start : item.end] for item in annotations)


def _build_entity(text: str, annotation: Annotation, state: ReadState) -> Entity | None:
    start, end, line = annotation.start, annotation.end, annotation.line
    if not 0 <= start <= end <= len(text):
        raise state.build_error(
            line,
            f"the span {start}-{end} ({annotation.label}) is not a range within the text, which has {len(text)} "
            "characters. Correct the offsets: they count code points from 0, end exclusive.",
        )
    span_text = text[start:end]
    if annotation.text not in (None, span_text) and not _accept_different_text(span_text, annotation, state):
        return None
    stripped = span_text.strip()
    if not stripped:
        state.add_finding("dropped entities without text", line, f"{start}-{end} ({annotation.label})")
        return None
    if stripped != span_text:
        state.add_finding("spans trimmed of whitespace", line, quote_value(span_text))
        start += len(span_text) - len(span_text.lstrip())
    if state.finding_log.is_exhaustive and (
        _is_inside_word(text, start) or _is_inside_word(text, start + len(stripped))
    ):
        detail = f"{quote_value(stripped)} in {quote_value(text[max(start - 10, 0) : end + 10], 90)}"
        state.add_finding("kept spans that start or end inside a word", line, detail)
    label = state.resolve_label(annotation.label, line)
    return Entity(start, start + len(stripped), stripped, label, annotation.score, annotation.kb_id) if label else None


def _is_inside_word(text: str, offset: int) -> bool:
    """Return whether `offset` lies between two cased letters or digits. Scripts without case may lack spaces."""
    pair = text[max(offset - 1, 0) : offset + 1]
    return len(pair) == 2 and all(unicodedata.category(character) in ("Lu", "Ll", "Nd") for character in pair)


def _accept_different_text(span_text: str, annotation: Annotation, state: ReadState) -> bool:
    """Accept differences in spacing, punctuation and case. Others are errors, which an exhaustive log lists."""
    detail = (
        f"the annotation says {quote_value(annotation.text)}, "
        f"but the text at {annotation.start}-{annotation.end} is {quote_value(span_text)}"
    )
    if _extract_letters(annotation.text or "") == _extract_letters(span_text):
        state.add_finding("kept spans whose text differs in spacing, punctuation or case", annotation.line, detail)
        return True
    if not state.finding_log.is_exhaustive:
        raise state.build_error(
            annotation.line,
            f"{detail}. Correct the offsets, or restore the text and line endings that were annotated. "
            "`sidelight inspect` lists every such span.",
        )
    state.add_finding("spans with wrong offsets, which other commands reject", annotation.line, detail)
    return False


def _extract_letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text.replace("\\n", "")).casefold()))
