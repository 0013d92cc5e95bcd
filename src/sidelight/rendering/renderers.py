"""Choose the format of an output file by its suffix."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

from sidelight.document import Document
from sidelight.errors import SidelightError
from sidelight.formats.records import build_record, serialise_record
from sidelight.rendering.html_page import HtmlRenderer
from sidelight.rendering.spreadsheet import SpreadsheetRenderer

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_UNSUPPORTED_SUFFIXES = frozenset(".conll .conllu .docx .gz .parquet .pdf .spacy .xls .xlsx .xml .zip".split())

Item_contra = TypeVar("Item_contra", contravariant=True)


class Renderer(Protocol[Item_contra]):
    """A file is the header, each document's text, and the footer. Renderers keep no state, so a job can resume."""

    def render_header(self) -> str: ...

    def render_document(self, document: Item_contra, /) -> str: ...

    def render_footer(self) -> str: ...


@dataclass(frozen=True)
class JsonLinesRenderer:
    include_contexts: bool = False

    def render_header(self) -> str:
        return ""

    def render_document(self, document: Document) -> str:
        return serialise_record(build_record(document, self.include_contexts)) + "\n"

    def render_footer(self) -> str:
        return ""


def check_output_format(path: Path) -> None:
    """Raise if the suffix of `path` names a format that has no renderer, or if `path` is a device or pipe."""
    if path.suffix.lower() in _UNSUPPORTED_SUFFIXES:
        raise SidelightError(
            f"--output {path}: this command does not write {path.suffix} files. Use a suffix such as .jsonl or .csv; "
            "`sidelight convert` turns JSON Lines into other annotation formats."
        )
    if path.exists() and not path.is_file():
        raise SidelightError(f"--output {path} is not a regular file. Omit --output and redirect standard output.")


def create_renderer(
    path: Path, labels: Sequence[str], field_names: Sequence[str], include_contexts: bool
) -> Renderer[Document]:
    """Return the renderer for the suffix of `path`; the default is JSON Lines."""
    suffix = path.suffix.lower()
    if suffix in _DELIMITERS:
        return SpreadsheetRenderer(_DELIMITERS[suffix], field_names, include_contexts)
    if suffix in (".html", ".htm"):
        return HtmlRenderer(labels, include_contexts)
    return JsonLinesRenderer(include_contexts)
