"""The `coverage` command."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from sidelight.cli import model_options, read_options
from sidelight.rendering.escaping import escape_control_characters

_ROW_TITLES = {
    "in_corpus": "entities in the corpus",
    "in_contexts": "entities in their sentence's contexts",
    "words_in_contexts": "entity words in the contexts",
    "in_gazetteer": "entities in the gazetteer",
    "in_either": "entities in the corpus or the gazetteer",
}


def run_coverage(
    dataset: Annotated[Path, typer.Argument(help="An annotated file, or a dataset such as ncbi.", show_default=False)],
    corpus: model_options.CorpusOption = None,
    gazetteer: model_options.GazetteerOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    format: read_options.FormatOption = None,
    tag_column: read_options.TagColumnOption = None,
    text_column: read_options.TextColumnOption = None,
    encoding: read_options.EncodingOption = "utf-8",
    label_map: read_options.LabelMapOption = None,
    data_directory: read_options.DataDirectoryOption = None,
) -> None:
    """Before training, see how many of your entities a corpus or gazetteer holds."""
    from sidelight.training.coverage_report import report_coverage

    options = read_options.build_read_options(format, tag_column, text_column, encoding, label_map)
    report = report_coverage(dataset, corpus or [], gazetteer or [], options)
    typer.echo(json.dumps(report, ensure_ascii=False) if as_json else _format_report(report))


def _format_report(report: dict[str, Any]) -> str:
    lines = [f"{report['entities']:,} entities"]
    lines += [f"  {report[key]:6.1%}  {title}" for key, title in _ROW_TITLES.items() if key in report]
    if report["retrieved_examples"]:
        lines += ["", "Retrieved, for example:"]
    for example in report["retrieved_examples"]:
        lines.append(
            f"  {example['entity']} ({example['label']}): {example['text']}  [{example['source']}:{example['line']}]"
        )
    if report["missing_examples"]:
        lines += ["", "The most frequent entities that were not found:"]
    lines += [f"  {example['count']:4} x {example['entity']}" for example in report["missing_examples"]]
    return "\n".join(map(escape_control_characters, lines))
