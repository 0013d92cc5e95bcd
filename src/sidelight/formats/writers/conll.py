"""CoNLL output: a word, a tab and a tag on each line."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from sidelight.document import Document, Sentence
from sidelight.formats.columns.rows import DOCUMENT_MARKER, quote_cell
from sidelight.formats.columns.sentences import CONTEXT_MARKER, CONTEXT_TAGS
from sidelight.formats.findings import FindingLog, quote_value
from sidelight.formats.writers.word_ranges import iterate_tagged_sentences
from sidelight.tag_schemes import WordRange, encode_tags

_SEPARATOR = re.compile("[\t\r\n]")


def format_conll(
    documents: Iterable[Document], finding_log: FindingLog, scheme: str = "iob2", include_contexts: bool = False
) -> Iterator[str]:
    """Yield each document's lines. Markers start at the first document that has several sentences."""
    has_markers = False
    for document in documents:
        sentences = list(iterate_tagged_sentences(document))
        _count_losses(document, sentences, finding_log, scheme, include_contexts)
        has_markers |= len(sentences) > 1
        lines = [f"{DOCUMENT_MARKER}\tO\n\n"] if has_markers and sentences else []
        for sentence, ranges in sentences:
            ranges = [WordRange(start, end, _SEPARATOR.sub(" ", label)) for start, end, label in ranges]
            tags = encode_tags(ranges, len(sentence.word_spans), scheme)
            lines += (f"{word}\t{tag}\n" for word, tag in zip(_escape_words(sentence), tags, strict=True))
            if include_contexts:
                lines += _format_contexts(sentence)
            lines.append("\n")
        yield "".join(lines)


def _escape_words(sentence: Sentence) -> list[str]:
    words = (
        [_SEPARATOR.sub(" ", word) for word in sentence.words] if _SEPARATOR.search(sentence.text) else sentence.words
    )
    # A leading space keeps a word from being read as a document marker or a BOM.
    reserved_prefixes = (DOCUMENT_MARKER, DOCUMENT_MARKER.lower(), "\ufeff")
    return [" " + word if word.startswith(reserved_prefixes) else quote_cell(word) for word in words]


def _format_contexts(sentence: Sentence) -> Iterator[str]:
    for context in sentence.contexts:
        yield from (f"{word}\t{CONTEXT_TAGS[0]}\n" for word in (CONTEXT_MARKER, *context.text.split()))


def _count_losses(
    document: Document,
    sentences: list[tuple[Sentence, list[WordRange]]],
    finding_log: FindingLog,
    scheme: str,
    include_contexts: bool,
) -> None:
    location = (document.source, document.line)
    if not sentences:
        finding_log.add_finding("omitted documents without words", *location)
    for entity in document.entities:
        if entity.kb_id is not None:
            finding_log.add_finding("omitted entity identifiers, which CoNLL cannot hold", *location)
    for sentence, ranges in sentences:
        if sentence.contexts and not include_contexts:
            finding_log.add_finding("sentences whose contexts were omitted (--to clner keeps them)", *location)
        for left, right in pairwise(ranges if scheme in ("io", "bare") else []):
            if (left.end, left.label) == (right.start, right.label):
                kind = f"merged adjacent entities, which --scheme {scheme} cannot separate"
                finding_log.add_finding(kind, *location, quote_value(sentence.words[right.start]))
