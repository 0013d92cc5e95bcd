"""Choice of the reader for a stream of text to tag or to index."""

import re
from pathlib import Path

from sidelight.errors import InputError, SidelightError
from sidelight.formats.detection import FORMAT_ALIASES, detect_format
from sidelight.formats.options import ReadOptions
from sidelight.formats.streams import PEEK_CHARACTERS, TextStream

TEXT, TABLE, PUBMED, JSON = "text", "table", "pubmed", "json"
MAX_NUL_RATIO = 0.1

_RAW_FORMATS = {"text": TEXT, "txt": TEXT, "csv": TABLE, "tsv": TABLE, "pubmed": PUBMED, "xml": PUBMED, "brat": TEXT}
_SUFFIX_FORMATS = {".csv": TABLE, ".tsv": TABLE, ".xml": PUBMED, ".json": JSON, ".jsonl": JSON, ".ndjson": JSON}
_PUBMED_START = re.compile(r"\s*(<[?!][^>]*>\s*)*<(Pubmed(Book)?Article|MedlineCitation)")
_HEADER_CELL = r'"?(?:[\w.#-]+(?: [\w.#-]+)?)?"?'
_TABLE_HEADER = re.compile(rf'(?=.*[,;\t])({_HEADER_CELL}[,;\t])*"?text"?([,;\t]{_HEADER_CELL})*[\r\n]', re.IGNORECASE)


def choose_format(stream: TextStream, options: ReadOptions) -> str:
    """Return TEXT, TABLE, PUBMED, JSON, or the name of an annotated format."""
    given_format = _resolve_given_format(options.format) if options.format else None
    if given_format not in (None, TABLE):
        return str(given_format)
    detected_format = detect_format(stream, options)
    if detected_format == "docbin":
        return detected_format
    head = stream.peek_text()
    if head.count("\x00") > MAX_NUL_RATIO * len(head):
        message = "the file has NUL bytes, so it is binary or UTF-16. Export it as text, or give --encoding utf-16-le."
        raise InputError(stream.source, None, message)
    if given_format:
        return "conll" if detected_format == "conll" else given_format
    return detected_format or _detect_raw_format(head, stream.source, options)


def get_suffix(source: str) -> str:
    """Return the lower-case suffix of a file name, without `.gz`."""
    return Path(source.lower().removesuffix(".gz")).suffix


def is_blank(stream: TextStream) -> bool:
    head = stream.peek_text()
    return len(head) < PEEK_CHARACTERS and not head.strip()


def _resolve_given_format(name: str) -> str:
    if format_name := _RAW_FORMATS.get(name.lower()) or FORMAT_ALIASES.get(name.lower()):
        return format_name
    names = "text, csv, tsv, json, jsonl, pubmed, conll, conllu, pubtator, brat or docbin"
    raise SidelightError(f"--format {name} is unknown. Use {names}.")


def _detect_raw_format(head: str, source: str, options: ReadOptions) -> str:
    if _PUBMED_START.match(head):
        return PUBMED
    suffix = get_suffix(source)
    if suffix in _SUFFIX_FORMATS:
        return _SUFFIX_FORMATS[suffix]
    has_header = not options.lines and _TABLE_HEADER.match(head[:1000]) is not None
    return TABLE if has_header or (options.text_column and suffix != ".txt") else TEXT
