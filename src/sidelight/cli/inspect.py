"""The `inspect` command."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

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
from sidelight.errors import format_location
from sidelight.rendering.escaping import escape_control_characters

if TYPE_CHECKING:
    from rich.table import Table

_COUNT_NAMES = ("documents", "sentences", "tokens", "entities", "documents_without_entities", "contexts")


def run_inspect(
    file: AnnotatedFileArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    format: FormatOption = None,
    tag_column: TagColumnOption = None,
    text_column: TextColumnOption = None,
    encoding: EncodingOption = "utf-8",
    label_map: LabelMapOption = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Report an annotated file's counts, labels, lengths and suspect annotations."""
    from sidelight.formats.docbin import block_torch_import
    from sidelight.formats.inspection import inspect_file
    from sidelight.formats.records import serialise_record

    options = build_read_options(format, tag_column, text_column, encoding, label_map)
    with block_torch_import():
        summary = inspect_file(file, options).build_summary()
    if as_json:
        sys.stdout.write(serialise_record(summary) + "\n")
    else:
        _print_tables(summary)
        _print_findings(summary)


def _print_tables(summary: dict[str, Any]) -> None:
    from rich.console import Console

    count_rows = [(name.replace("_", " "), summary[name]) for name in _COUNT_NAMES]
    length_rows = [(name.replace("_", " "), *values.values()) for name, values in summary["lengths"].items()]
    console = Console(file=sys.stdout)
    console.print(_build_table(("unit", "count"), count_rows))
    console.print(_build_table(("label", "entities"), summary["labels"].items()))
    console.print(_build_table(("length", "min", "median", "mean", "max"), length_rows))


def _build_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> "Table":
    from rich import box
    from rich.table import Column, Table
    from rich.text import Text

    columns = [
        Column(header, justify="right" if index else "left", overflow="fold") for index, header in enumerate(headers)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for name, *values in rows:
        table.add_row(Text(escape_control_characters(name), style="cyan"), *(f"{value:,}" for value in values))
    return table


def _print_findings(summary: dict[str, Any]) -> None:
    lines_by_kind = {kind: [f"{kind}: {count:,}"] for kind, count in summary["finding_counts"].items()}
    for finding in summary["findings"]:
        detail = f": {finding['detail']}" if finding["detail"] else ""
        lines_by_kind[finding["kind"]].append(f"  {format_location(finding['file'], finding['line'])}{detail}")
    for lines in lines_by_kind.values() or [["No suspect annotations."]]:
        sys.stdout.writelines(escape_control_characters(line) + "\n" for line in lines)
