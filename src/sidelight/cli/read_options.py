"""Options of every command that reads files."""

# typer 0.12.3 does not accept `X | None`.
# ruff: noqa: UP007

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Optional

import typer

from sidelight.datasets import DATASETS, set_data_directory
from sidelight.formats.label_map import parse_label_map
from sidelight.formats.options import ReadOptions

INPUT_PANEL = "Input files"

AnnotatedFileArgument = Annotated[
    Path,
    typer.Argument(
        help="An annotated file, a brat directory, a dataset such as ncbi:dev, or - for standard input.",
        show_default=False,
    ),
]
# The callback applies the value, so a command only declares the parameter.
DataDirectoryOption = Annotated[
    Optional[Path],
    typer.Option(
        "--data-directory",
        help=f"Read the named datasets ({', '.join(DATASETS)}) from this directory. Default: download them.",
        callback=set_data_directory,
        show_default=False,
        rich_help_panel=INPUT_PANEL,
    ),
]
FormatOption = Annotated[
    Optional[str],
    typer.Option(
        "--format",
        help="File format, such as conll, conllu, csv, jsonl, pubtator, brat, docbin or text. Default: detected.",
        rich_help_panel=INPUT_PANEL,
    ),
]
TagColumnOption = Annotated[
    Optional[str],
    typer.Option(
        "--tag-column",
        help="Column or JSON field of the annotations: a name, or a number from 1 (-1 is the last).",
        rich_help_panel=INPUT_PANEL,
    ),
]
TextColumnOption = Annotated[
    Optional[str],
    typer.Option(
        "--text-column",
        help="Column or JSON field of the text or words: a name, or a number from 1.",
        rich_help_panel=INPUT_PANEL,
    ),
]
EncodingOption = Annotated[
    str, typer.Option("--encoding", help="Text encoding, such as cp1252 or utf-16.", rich_help_panel=INPUT_PANEL)
]
LabelMapOption = Annotated[
    Optional[list[str]],
    typer.Option(
        "--label-map",
        help="Rename labels: OLD=NEW,OLD2=NEW2, or a JSON file. *=NEW renames all others, OLD=O drops a label, "
        "and 0=O,1=B-PER names integer tags. Repeatable.",
        rich_help_panel=INPUT_PANEL,
    ),
]


def build_read_options(
    format: str | None,
    tag_column: str | None,
    text_column: str | None,
    encoding: str,
    label_map: Sequence[str] | None,
    lines: bool = False,
) -> ReadOptions:
    return ReadOptions(
        format=format.lower() if format else None,
        tag_column=tag_column,
        text_column=text_column,
        encoding=encoding,
        label_map=parse_label_map(label_map or ()),
        lines=lines,
    )
