"""The `convert` command."""

# typer 0.12.3 does not accept `X | None`.
# ruff: noqa: UP007

from pathlib import Path
from typing import Annotated, Optional

import typer

from sidelight.cli.annotated_output import write_annotated_output
from sidelight.cli.read_options import (
    AnnotatedFileArgument,
    DataDirectoryOption,
    EncodingOption,
    FormatOption,
    LabelMapOption,
    TagColumnOption,
    TextColumnOption,
    build_read_options,
)
from sidelight.datasets import resolve_dataset_path

ToOption = Annotated[
    str,
    typer.Option("--to", help="jsonl, conll, clner, pubtator, docbin, doccano or label-studio.", show_default=False),
]
SchemeOption = Annotated[
    Optional[str],
    typer.Option(
        "--scheme", help="Tags of --to conll: iob2 (default), iob1, bioes, bilou, io or bare.", show_default=False
    ),
]
OutputOption = Annotated[
    Optional[Path], typer.Option("--output", help="File to write. Default: standard output.", show_default=False)
]


def run_convert(
    file: AnnotatedFileArgument,
    to: ToOption,
    output: OutputOption = None,
    scheme: SchemeOption = None,
    format: FormatOption = None,
    tag_column: TagColumnOption = None,
    text_column: TextColumnOption = None,
    encoding: EncodingOption = "utf-8",
    label_map: LabelMapOption = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Write an annotated file in another format."""
    from sidelight.artifacts.atomic_file import check_output_path
    from sidelight.formats import read_documents
    from sidelight.formats.brat import is_brat_path, list_brat_files
    from sidelight.formats.docbin import block_torch_import
    from sidelight.formats.writers import resolve_output_format

    resolve_output_format(to, scheme)
    file = resolve_dataset_path(file)
    documents = read_documents(file, build_read_options(format, tag_column, text_column, encoding, label_map))
    if output is not None and output != Path("-"):
        check_output_path(output, list_brat_files(file) if is_brat_path(file) else [file])
    with block_torch_import():
        write_annotated_output(documents, output, to, scheme)
