"""PubTator: title and abstract lines, then one tab-separated row for each mention."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sidelight.document import Document
from sidelight.formats.findings import quote_value
from sidelight.formats.read_state import ReadState
from sidelight.formats.spans import Annotation, resolve_annotations
from sidelight.formats.streams import TextStream, check_document_size, count_bytes

TEXT_LINE = re.compile(r"([^\t|\r\n]+)\|([taTA])\|")
_OFFSET = re.compile(r"\d{1,12}")


@dataclass
class _Article:
    id: str
    line: int
    sections: list[str] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    byte_count: int = 0


def read_pubtator(stream: TextStream, state: ReadState) -> Iterator[Document]:
    """Yield documents whose text is the title, one space and the abstract. The title is also a field."""
    seen_ids = set()
    for article in _group_articles(stream, state):
        if article.id in seen_ids:
            state.add_finding("kept documents with a repeated id", article.line, article.id)
        seen_ids.add(article.id)
        text = " ".join(filter(None, article.sections)) if article.sections[0] else " ".join(article.sections)
        entities = resolve_annotations(text, article.annotations, state)
        fields = {"title": article.sections[0]} if any(article.sections[1:]) else {}
        yield Document(text, entities, article.id, fields=fields, source=state.source, line=article.line)


def _group_articles(stream: TextStream, state: ReadState) -> Iterator[_Article]:
    article = None
    for number, line in enumerate(stream.iterate_lines(), 1):
        line = line.rstrip("\r\n")
        if match := TEXT_LINE.match(line):
            if article is None or match[2] in "tT" or match[1].strip() != article.id:
                if article:
                    yield article
                article = _Article(match[1].strip(), number)
            article.sections.append(line[match.end() :])
        elif not line.strip() or line.startswith("#"):
            continue
        elif article is None and "\t" not in line.strip():
            state.add_finding("skipped lines above the first title", number, quote_value(line))
            continue
        else:
            article = _add_row(article, line, number, state)
        article.byte_count += count_bytes(line)
        check_document_size(article.byte_count, state.source, article.line)
    if article:
        yield article


def _add_row(article: _Article | None, line: str, number: int, state: ReadState) -> _Article:
    cells = [cell.strip() for cell in line.strip().split("\t")]
    if article is None or cells[0] != article.id:
        message = f"the row {quote_value(line)} does not start with the id of the title above it and a tab"
        raise state.build_error(number, f"{message}. Put each mention below its ID|t| and ID|a| lines.")
    if len(cells) >= 5 and _OFFSET.fullmatch(cells[1]) and _OFFSET.fullmatch(cells[2]) and cells[4]:
        text = line.strip().split("\t")[3]
        kb_id = cells[5] if len(cells) > 5 and cells[5] not in ("", "-", "-1") else None
        article.annotations.append(Annotation(int(cells[1]), int(cells[2]), cells[4], number, text, kb_id))
    elif len(cells) >= 4 and cells[1][:1].isalpha():
        state.add_finding("ignored relation rows", number)
    else:
        message = (
            f"the row {quote_value(line)} is not a mention. Write id, start, end, text and label, separated by tabs."
        )
        raise state.build_error(number, message)
    return article
