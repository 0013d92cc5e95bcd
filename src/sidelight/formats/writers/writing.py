"""Choice of the writer, and atomic output files."""

import gzip
from collections.abc import Iterable, Iterator
from pathlib import Path

from sidelight.artifacts.atomic_file import replace_atomically
from sidelight.document import Document
from sidelight.errors import SidelightError
from sidelight.formats.findings import FindingLog
from sidelight.formats.records import build_record, serialise_record
from sidelight.formats.writers.annotation_tools import format_doccano, format_label_studio
from sidelight.formats.writers.conll import format_conll
from sidelight.formats.writers.docbin import encode_docbin
from sidelight.formats.writers.pubtator import format_pubtator
from sidelight.tag_schemes import SCHEME_NAMES

OUTPUT_FORMATS = ("jsonl", "conll", "clner", "pubtator", "docbin", "doccano", "label-studio")
_FORMAT_ALIASES = {"spacy": "docbin", "labelstudio": "label-studio", "label_studio": "label-studio"}
_SCHEME_ALIASES = {"bio": "iob2", "iobes": "bioes", "biluo": "bilou"}


def resolve_output_format(format_name: str, scheme: str | None = None) -> tuple[str, str]:
    """Return the canonical format and tag scheme. A scheme's name as the format stands for CoNLL in that scheme."""
    name = _FORMAT_ALIASES.get(format_name.lower(), format_name.lower())
    if scheme is None and _SCHEME_ALIASES.get(name, name) in SCHEME_NAMES:
        name, scheme = "conll", name
    if name not in OUTPUT_FORMATS:
        raise SidelightError(f"--to {format_name} is unknown. Use one of {', '.join(OUTPUT_FORMATS)}.")
    if scheme is not None and name not in ("conll", "clner"):
        raise SidelightError(f"--scheme does not apply to --to {name}, which has no tags. Use --to conll.")
    scheme_name = (scheme or "iob2").lower()
    scheme_name = _SCHEME_ALIASES.get(scheme_name, scheme_name)
    if scheme_name not in SCHEME_NAMES:
        raise SidelightError(f"--scheme {scheme} is unknown. Use one of {', '.join(SCHEME_NAMES)}.")
    return name, scheme_name


def encode_documents(
    documents: Iterable[Document], format_name: str, scheme: str | None = None, is_gold: bool | None = None
) -> Iterator[bytes]:
    """Yield a file's content in chunks; text formats are UTF-8. What the format cannot hold is logged at the end.

    `is_gold` says whether Label Studio tasks count as annotated. By default, entities without scores are gold.
    """
    format_name, scheme = resolve_output_format(format_name, scheme)
    if format_name == "docbin":
        yield encode_docbin(documents)
        return
    finding_log = FindingLog()
    for text in _format_documents(documents, format_name, scheme, is_gold, finding_log):
        try:
            yield text.encode()
        except UnicodeEncodeError as error:
            message = f"the text has a lone surrogate, {text[error.start]!r}, which {format_name} cannot hold"
            raise SidelightError(f"{message}. Remove it, or use --to jsonl.") from error
    finding_log.log_summary()


def write_documents(
    documents: Iterable[Document], path: Path, format_name: str, scheme: str | None = None, is_gold: bool | None = None
) -> None:
    """Write a file that appears whole or not at all. A name that ends in `.gz` is compressed."""
    with replace_atomically(path) as temporary_path:
        stream = gzip.open(temporary_path, "wb") if path.suffix == ".gz" else temporary_path.open("wb")
        with stream:
            stream.writelines(encode_documents(documents, format_name, scheme, is_gold))


def _format_documents(
    documents: Iterable[Document], format_name: str, scheme: str, is_gold: bool | None, finding_log: FindingLog
) -> Iterator[str]:
    match format_name:
        case "conll" | "clner":
            return format_conll(documents, finding_log, scheme, include_contexts=format_name == "clner")
        case "pubtator":
            return format_pubtator(documents, finding_log)
        case "doccano":
            return format_doccano(documents, finding_log)
        case "label-studio":
            return format_label_studio(documents, finding_log, is_gold)
    return (
        serialise_record(build_record(document, any(sentence.contexts for sentence in document.sentences))) + "\n"
        for document in documents
    )
