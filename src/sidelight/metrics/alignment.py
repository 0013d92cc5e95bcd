"""Comparable positions for the entities of a gold document and its prediction."""

from bisect import bisect_left, bisect_right
from os.path import commonprefix
from typing import NamedTuple

from sidelight.document import Document, Span
from sidelight.errors import InputError, format_location

EXCERPT_LENGTH = 30


class EntityKey(NamedTuple):
    """Equal for a gold entity and a correct prediction. A position is (word index, offset from that word's edge)."""

    start: tuple[int, int]
    end: tuple[int, int]
    label: str


def _list_word_spans(document: Document) -> list[Span]:
    return [span for sentence in document.sentences for span in sentence.word_spans]


def compute_offset_keys(document: Document) -> list[EntityKey]:
    """Return keys that are comparable between documents with equal texts."""
    return [EntityKey((0, entity.start), (0, entity.end), entity.label) for entity in document.entities]


def _compute_word_keys(document: Document) -> list[EntityKey]:
    starts, ends = zip(*_list_word_spans(document), strict=True)
    keys = []
    for entity in document.entities:
        first = max(bisect_right(starts, entity.start) - 1, 0)
        last = min(bisect_left(ends, entity.end), len(ends) - 1)
        keys.append(EntityKey((first, entity.start - starts[first]), (last, entity.end - ends[last]), entity.label))
    return keys


def _create_mismatch_error(gold: Document, predicted: Document) -> InputError:
    gold_location = format_location(gold.source, gold.line)
    remedy = "Both files must hold the same texts, in the same order or with the same ids."
    if gold.is_tokenised and predicted.is_tokenised:
        gold_count, predicted_count = len(_list_word_spans(gold)), len(_list_word_spans(predicted))
        cause = f"the prediction has {predicted_count} words but the gold ({gold_location}) has {gold_count}"
    else:
        offset = len(commonprefix([gold.text, predicted.text]))
        excerpt = slice(offset, offset + EXCERPT_LENGTH)
        cause = (
            f"the text differs from the gold ({gold_location}) at offset {offset}: "
            f"{predicted.text[excerpt]!r} against {gold.text[excerpt]!r}"
        )
    return InputError(predicted.source, predicted.line, f"{cause}. {remedy}")


def align_entities(gold: Document, predicted: Document) -> tuple[list[EntityKey], list[EntityKey]]:
    """Return keys by offset if the texts are equal, or by word index if both are tokenised into as many words."""
    if gold.text == predicted.text:
        return compute_offset_keys(gold), compute_offset_keys(predicted)
    if gold.is_tokenised and predicted.is_tokenised:
        word_count = len(_list_word_spans(gold))
        if word_count and word_count == len(_list_word_spans(predicted)):
            return _compute_word_keys(gold), _compute_word_keys(predicted)
    raise _create_mismatch_error(gold, predicted)


def count_differing_words(gold: Document, predicted: Document) -> int:
    """Count the words that differ between two documents that `align_entities` accepts."""
    if gold.text == predicted.text:
        return 0
    spans = zip(_list_word_spans(gold), _list_word_spans(predicted), strict=True)
    return sum(gold.text[slice(*left)] != predicted.text[slice(*right)] for left, right in spans)
