"""Redaction of documents with a loaded tagger."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from sidelight.chunking import split_into_chunks
from sidelight.document import Document, Entity
from sidelight.errors import SidelightError
from sidelight.redaction.fields import FieldRedactor
from sidelight.redaction.mentions import Mention, merge_mentions
from sidelight.redaction.name_index import NameIndex
from sidelight.redaction.placeholders import Placeholders
from sidelight.redaction.settings import RedactionSettings

if TYPE_CHECKING:
    from sidelight.inference import Tagger

DEFAULT_SETTINGS = RedactionSettings()
_CHUNK_CHARACTERS = 64_000
_CHUNK_DOCUMENTS = 1024


@dataclass(frozen=True)
class Redaction:
    """A redacted document and its key. Only `document` is free of the removed text.

    Attributes:
        document: The redacted text, id and fields. Its entities are the placeholders.
        original: The input document.
        removed: For each placeholder, the span of `original` that it replaces.
    """

    document: Document
    original: Document = field(repr=False)
    removed: tuple[Entity, ...] = field(repr=False)


def redact_texts(tagger: "Tagger", texts: Iterable[str], settings: RedactionSettings = DEFAULT_SETTINGS) -> list[str]:
    """Return each text with placeholders instead of its names."""
    if isinstance(texts, str):
        raise SidelightError("`texts` is one string. Pass a list of texts: redact_texts(tagger, [text]).")
    return [redaction.document.text for redaction in redact_documents(tagger, map(Document, texts), settings)]


def redact_documents(
    tagger: "Tagger", documents: Iterable[Document], settings: RedactionSettings = DEFAULT_SETTINGS
) -> Iterator[Redaction]:
    """Yield the redaction of each document, in order and as a stream. No name or pseudonym crosses documents."""
    from sidelight.redaction.detection import detect_mentions  # Imports torch.

    labels = settings.select_labels(tagger.labels)
    for chunk in split_into_chunks(documents, lambda item: len(item.text), _CHUNK_CHARACTERS, _CHUNK_DOCUMENTS):
        for document, mentions in zip(chunk, detect_mentions(tagger, chunk, labels, settings.threshold), strict=True):
            yield redact_mentions(document, mentions, settings)


def redact_mentions(document: Document, mentions: Sequence[Mention], settings: RedactionSettings) -> Redaction:
    """Replace `mentions`, and the other occurrences of their names in the text, the id and the fields."""
    names, placeholders = NameIndex(document.text, mentions), Placeholders(settings, document.text)
    all_mentions = merge_mentions([*mentions, *names.find_occurrences(document.text)])
    text, entities = placeholders.replace_mentions(document.text, all_mentions)
    field_redactor = FieldRedactor(names, placeholders)
    document_id = document.id and field_redactor.redact_string(document.id)
    removed = tuple(
        replace(entity, start=mention.start, end=mention.end, text=document.text[mention.start : mention.end])
        for entity, mention in zip(entities, all_mentions, strict=True)
    )
    redacted = Document(text, entities, document_id, fields=field_redactor.redact_fields(document.fields))
    return Redaction(redacted, document, removed)
