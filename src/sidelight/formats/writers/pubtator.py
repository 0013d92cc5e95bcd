"""PubTator output."""

import re
from collections.abc import Iterable, Iterator

from sidelight.document import Document
from sidelight.formats.findings import FindingLog

_SEPARATOR = re.compile("[\t\r\n]")
_INVALID_ID_CHARACTER = re.compile(r"[\s|]|^[#\ufeff\[{]")


def format_pubtator(documents: Iterable[Document], finding_log: FindingLog) -> Iterator[str]:
    """Yield each document's lines. A document without an id gets its number."""
    for number, document in enumerate(documents, 1):
        location = (document.source, document.line)
        document_id, id_change_count = _INVALID_ID_CHARACTER.subn("_", document.id or str(number))
        if id_change_count:
            finding_log.add_finding("ids in which _ replaced a character that PubTator reserves", *location)
        text, text_change_count = _SEPARATOR.subn(" ", document.text)
        if text_change_count:
            finding_log.add_finding("documents whose tabs and line breaks became spaces", *location)
        title_end = _find_title_end(document, text)
        lines = [f"{document_id}|t|{text[:title_end]}", f"{document_id}|a|{text[title_end + 1 :]}"]
        for entity in document.entities:
            cells = (document_id, entity.start, entity.end, entity.text, entity.label, entity.kb_id or "-")
            lines.append("\t".join(_SEPARATOR.sub(" ", str(cell)) for cell in cells))
        yield "\n".join(lines) + "\n\n"


def _find_title_end(document: Document, text: str) -> int:
    """Return the end of the `title` field or of the first line if a space and more text follow, or else the end."""
    title = document.fields.get("title")
    end = len(title) if isinstance(title, str) and document.text.startswith(title) else document.text.find("\n")
    return end if 0 < end < len(text) - 1 and text[end] == " " else len(text)
