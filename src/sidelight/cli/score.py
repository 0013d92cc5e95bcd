"""The `score` command."""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from sidelight.cli.read_options import (
    DataDirectoryOption,
    EncodingOption,
    FormatOption,
    LabelMapOption,
    TagColumnOption,
    TextColumnOption,
    build_read_options,
)
from sidelight.datasets import resolve_dataset_path
from sidelight.errors import SidelightError

GoldArgument = Annotated[
    Path, typer.Argument(help="Annotated file with the correct entities, a dataset such as ncbi, or -.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, with scores as fractions.")]
StrictOption = Annotated[
    bool, typer.Option("--strict", help="Read tags as strict IOB2: an I- tag without its B- tag is no entity.")
]


def print_json(value: dict[str, Any]) -> None:
    """Print one line. On a terminal it is ASCII, which escapes every control character."""
    sys.stdout.write(json.dumps(value, ensure_ascii=sys.stdout.isatty()) + "\n")


def run_score(
    gold: GoldArgument,
    predicted: Annotated[Path, typer.Argument(help="Annotated file with the predictions, or - for standard input.")],
    strict: StrictOption = False,
    as_json: JsonOption = False,
    format: FormatOption = None,
    tag_column: TagColumnOption = None,
    text_column: TextColumnOption = None,
    encoding: EncodingOption = "utf-8",
    label_map: LabelMapOption = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Compare predicted entities with gold ones: precision, recall and F1."""
    from sidelight.cli.score_tables import print_scores
    from sidelight.formats import read_documents
    from sidelight.metrics import score_documents

    if gold == predicted == Path("-"):
        raise SidelightError("GOLD and PREDICTED are both standard input. Give a file for one of them.")
    gold = resolve_dataset_path(gold, "test")
    options = replace(build_read_options(format, tag_column, text_column, encoding, label_map), strict=strict)
    scores = score_documents(
        read_documents(gold, options), read_documents(predicted, replace(options, is_prediction=True))
    )
    if as_json:
        print_json(scores.to_json())
    else:
        print_scores(scores)
