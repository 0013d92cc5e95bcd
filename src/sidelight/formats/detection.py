"""Recognition of annotated and tokenised formats from the start of a stream."""

import json
import re

from sidelight.errors import SidelightError
from sidelight.formats.columns.layout import is_token_table
from sidelight.formats.columns.sample import build_sample
from sidelight.formats.docbin import is_docbin
from sidelight.formats.json_records.label_studio import is_label_studio_task
from sidelight.formats.json_records.token_records import find_token_field
from sidelight.formats.options import ReadOptions
from sidelight.formats.pubtator import TEXT_LINE
from sidelight.formats.records import WORD_OFFSETS_FIELD
from sidelight.formats.streams import TextStream

FORMAT_ALIASES = {
    **dict.fromkeys(["conll", "clner", "iob", "iob2", "bio", "csv", "tsv"], "conll"),
    **dict.fromkeys(["conllu", "conll-u"], "conllu"),
    **dict.fromkeys(["json", "jsonl", "doccano", "prodigy", "label-studio", "labelstudio"], "json"),
    **dict.fromkeys(["docbin", "spacy"], "docbin"),
    "pubtator": "pubtator",
    "brat": "brat",
}
_JSON_START = re.compile(r'\s*(\{\s*("[^"\n]*"\s*:|\})|\[\s*(\{|\[\s*"|\]\s*$|"([^"\\]|\\.)*"\s*,\s*\{))')
_CONLLU_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){3}")


def resolve_format_name(name: str) -> str:
    """Return the reader for the value of `--format`."""
    if (reader_name := FORMAT_ALIASES.get(name.lower())) is None:
        names = "conll, conllu, csv, tsv, json, jsonl, doccano, prodigy, label-studio, pubtator, brat or docbin"
        raise SidelightError(f"--format {name} is not an annotated format. Use {names}.")
    return reader_name


def detect_format(stream: TextStream, options: ReadOptions = ReadOptions()) -> str | None:  # noqa: B008
    """Return `conll` (token-per-row CSV too), `conllu`, `pubtator`, `docbin` or `json`, or None for other text.

    Only the content counts, not `options.format`, and nothing is consumed. `json` is any JSON; `has_json_structure`
    tells tokenised records from plain ones. brat is recognised by path, with `brat.is_brat_path`.
    """
    if is_docbin(stream.first_bytes):
        return "docbin"
    head = stream.peek_text()
    if _JSON_START.match(head):
        return "json"
    lines = [line for line in re.split(r"[\r\n]+", head) if line.strip() and not line.startswith("#")]
    if any(TEXT_LINE.match(line) for line in lines[:5]) and _is_pubtator(lines):
        return "pubtator"
    if lines and sum(bool(_CONLLU_ROW.fullmatch(line.strip())) for line in lines[:20]) > len(lines[:20]) / 2:
        return "conllu"
    return "conll" if is_token_table(build_sample(head, options)) else None


def has_json_structure(stream: TextStream, options: ReadOptions = ReadOptions()) -> bool:  # noqa: B008
    """Return whether the first JSON record has tokens or is a Label Studio task, rather than a plain text field."""
    head = stream.peek_text()
    try:
        record, _ = json.JSONDecoder().raw_decode(head.lstrip("[ \t\r\n"))
    except (ValueError, RecursionError):
        return re.search(r'"(tokens|words)"\s*:\s*\[\s*"', head) is not None
    if not isinstance(record, dict):
        return False
    has_tokens = WORD_OFFSETS_FIELD in record or find_token_field(record, options.text_column) is not None
    return has_tokens or is_label_studio_task(record)


def _is_pubtator(lines: list[str]) -> bool:
    """Return whether the first title line is first, or is followed by a line with the same id."""
    index, match = next((index, match) for index, line in enumerate(lines) if (match := TEXT_LINE.match(line)))
    next_line = "".join(lines[index + 1 : index + 2])
    return next_line.startswith((f"{match[1]}|", f"{match[1]}\t")) or (index == 0 and " " not in match[1])
