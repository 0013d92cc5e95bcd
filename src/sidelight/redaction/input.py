"""The input of a redaction job."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sidelight.artifacts.manifest import compute_json_checksum
from sidelight.document import Document
from sidelight.formats.raw import read_given_texts
from sidelight.formats.raw.detection import TABLE, TEXT, choose_format
from sidelight.formats.raw.documents import read_records
from sidelight.formats.raw.input_files import InputFile
from sidelight.formats.streams import TextStream, open_text
from sidelight.rendering.tag_input import TagInput


@dataclass(frozen=True, slots=True)
class TextDocument(Document):
    """A document from plain text. `terminator` is the line ending that followed it, if that is not in its text."""

    terminator: str = ""


@dataclass(frozen=True, slots=True)
class RowDocument(Document):
    """A document from a table, whose field names are therefore a header and not data."""


@dataclass(frozen=True)
class RedactionInput(TagInput):
    """File names often hold names, so ids have `file-1`, `file-2` and so on unless `keep_file_names` is set."""

    keep_file_names: bool = False
    drop_fields: bool = False

    def compute_signature(self) -> dict[str, str]:
        """Return one digest, so that a checkpoint holds no file name."""
        values = [super().compute_signature(), self.keep_file_names, self.drop_fields]
        return {"the input or its options": compute_json_checksum(values)}

    def read_documents(self) -> Iterator[Document]:
        for document in read_given_texts(self.texts, self.options.lines):
            yield TextDocument(document.text, id=document.id, terminator="\n")
        for file_number, file in enumerate(self.files, 1):
            name = file.name if self.keep_file_names else f"file-{file_number}"
            with open_text(file.path, self.options) as stream:
                yield from self._read_stream(stream, file, name)

    def _read_stream(self, stream: TextStream, file: InputFile, name: str) -> Iterator[Document]:
        format_name = TEXT if file.is_brat_text else choose_format(stream, self.options)
        if format_name == TEXT:
            yield from self._read_plain_text(stream, name)
            return
        document_class = RowDocument if format_name == TABLE else Document
        for number, record in enumerate(read_records(stream, format_name, self.options), 1):
            document = document_class(record.text, sentences=record.sentences, source=stream.source, line=record.line)
            if self.drop_fields:
                yield replace(document, id=f"{name}:{number}")
            else:
                yield replace(document, id=f"{name}:{number}" if record.id is None else record.id, fields=record.fields)

    def _read_plain_text(self, stream: TextStream, name: str) -> Iterator[Document]:
        if not self.options.lines:
            yield TextDocument(stream.read_document(), id=name, source=stream.source, line=1)
            return
        for number, line in enumerate(stream.iterate_lines(), 1):
            text = line.rstrip("\r\n")
            yield TextDocument(
                text, id=f"{name}:{number}", source=stream.source, line=number, terminator=line[len(text) :]
            )
