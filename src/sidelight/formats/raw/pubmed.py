"""PubMed XML, streamed one article at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from sidelight.document import Document
from sidelight.errors import InputError
from sidelight.formats.streams import TextStream, check_document_size, count_bytes

_ARTICLE_TAGS = ("MedlineCitation", "BookDocument")
_ROOT_TAGS = ("PubmedArticleSet", "PubmedArticle", "PubmedBookArticleSet", "PubmedBookArticle", "MedlineCitationSet")
_CAPTURED_TAGS = ("PMID", "ArticleTitle", "BookTitle", "VernacularTitle", "AbstractText")
_XML_WHITESPACE = re.compile(r"[ \t\r\n]+")


@dataclass
class _Article:
    line: int
    texts: dict[str, list[str]] = field(default_factory=lambda: {tag: [] for tag in _CAPTURED_TAGS})

    def build_document(self, source: str) -> Document:
        """Blank lines separate the title and each section of the abstract, so no sentence crosses them."""
        titles = self.texts["ArticleTitle"] or self.texts["BookTitle"] or self.texts["VernacularTitle"]
        text = "\n\n".join([*titles, *self.texts["AbstractText"]])
        return Document(text, id=next(iter(self.texts["PMID"]), None), source=source, line=self.line)


class _ArticleCollector:
    """An ElementTree parser target, which keeps only the current article."""

    def __init__(self, source: str) -> None:
        self.parser = DefusedXMLParser(target=self)
        self.documents: list[Document] = []
        self.line = 1
        self._source = source
        self._article: _Article | None = None
        self._captured_tag: str | None = None
        self._pieces: list[str] = []
        self._has_root = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._has_root and tag not in (*_ROOT_TAGS, *_ARTICLE_TAGS):
            message = f"the XML root is <{tag}>, not <PubmedArticleSet>. Give PubMed XML, or --format text"
            raise InputError(self._source, None, f"{message} to read the markup as text.")
        self._has_root = True
        if tag in _ARTICLE_TAGS:
            self.line = self.parser.parser.CurrentLineNumber
            self._article = _Article(self.line)
        elif self._article and not self._captured_tag and tag in _CAPTURED_TAGS:
            self._captured_tag, self._pieces = tag, []

    def data(self, text: str) -> None:
        if self._captured_tag:
            self._pieces.append(text)

    def end(self, tag: str) -> None:
        if self._article and tag == self._captured_tag:
            if text := _XML_WHITESPACE.sub(" ", "".join(self._pieces)).strip():
                self._article.texts[tag].append(text)
            self._captured_tag = None
        elif self._article and tag in _ARTICLE_TAGS:
            self.documents.append(self._article.build_document(self._source))
            self._article = None

    def close(self) -> None:
        pass


def read_pubmed(stream: TextStream) -> Iterator[Document]:
    """Yield each article's title and abstract, with the text of inline markup such as `<i>`. The id is the PMID."""
    collector = _ArticleCollector(stream.source)
    byte_count = 0
    try:
        while chunk := stream.read_chunk():
            collector.parser.feed(chunk)
            byte_count = 0 if collector.documents else byte_count + count_bytes(chunk)
            check_document_size(byte_count, stream.source, collector.line)
            yield from collector.documents
            collector.documents.clear()
        collector.parser.close()
        yield from collector.documents
    except ParseError as error:
        message = f"invalid XML ({ErrorString(error.code)}). Correct it or download it again."
        raise InputError(stream.source, error.position[0], message) from error
    except DefusedXmlException as error:
        message = "the XML declares entities, which PubMed XML does not. Remove the <!ENTITY> declarations."
        raise InputError(stream.source, None, message) from error
