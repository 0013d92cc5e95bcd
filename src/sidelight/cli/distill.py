"""The `distill` command."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Optional

import typer

from sidelight.cli import model_options, read_options
from sidelight.cli.model_options import RESEARCH_PANEL
from sidelight.cli.score import JsonOption, print_json

if TYPE_CHECKING:
    from sidelight.training.distillation import DistillationResult


def run_distill(
    model: model_options.ModelArgument,
    corpus: Annotated[
        list[Path], typer.Option(help="Text or an index for MODEL to label. Repeatable.", show_default=False)
    ],
    output: Annotated[Path, typer.Option(help="The student's model directory.", show_default=False)],
    train: Annotated[
        Optional[list[Path]], typer.Option(help="Gold data that the student learns from last. Repeatable.")
    ] = None,
    dev: Annotated[Optional[Path], typer.Option(help="Annotated file on which both models are scored.")] = None,
    minutes: Annotated[float, typer.Option(help="The time budget.")] = 30,
    encoder: Annotated[
        Optional[str], typer.Option(help="The student's encoder.", show_default="a MiniLM, by script")
    ] = None,
    gazetteer: model_options.GazetteerOption = None,
    resume: model_options.ResumeOption = False,
    overwrite: model_options.OverwriteOption = False,
    as_json: JsonOption = False,
    selection: Annotated[
        str, typer.Option(help="The order of passages: ranked or random.", rich_help_panel=RESEARCH_PANEL)
    ] = "ranked",
    seed: model_options.SeedOption = None,
    config: model_options.ConfigOption = None,
    format: read_options.FormatOption = None,
    tag_column: read_options.TagColumnOption = None,
    text_column: read_options.TextColumnOption = None,
    encoding: read_options.EncodingOption = "utf-8",
    label_map: read_options.LabelMapOption = None,
    data_directory: read_options.DataDirectoryOption = None,
    device: model_options.DeviceOption = "auto",
    precision: model_options.PrecisionOption = "auto",
    allow_pickle: model_options.AllowPickleOption = False,
) -> None:
    """Train a small, fast model on a corpus that MODEL labels."""
    from sidelight.training.distillation import distill_tagger

    result = distill_tagger(
        model,
        corpus=corpus,
        output_directory=output,
        train=train or (),
        dev=dev,
        gazetteer=gazetteer or (),
        minutes=minutes,
        selection=selection,
        config=config,
        resume=resume,
        overwrite=overwrite,
        device=device,
        precision=precision,
        allow_pickle=allow_pickle,
        read_options=read_options.build_read_options(format, tag_column, text_column, encoding, label_map),
        encoder=encoder,
        seed=seed,
    )
    if as_json:
        print_json({"teacher": asdict(result.teacher), "student": asdict(result.student)})
    else:
        _print_comparison(result)


def _print_comparison(result: "DistillationResult") -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table("", "dev F1", "agreement", "sentences/s", "parameters", "MB", box=None)
    for name, figures in (("teacher", result.teacher), ("student", result.student)):
        table.add_row(
            name,
            "-" if figures.dev_f1 is None else f"{100 * figures.dev_f1:.2f}",
            f"{100 * figures.agreement:.2f}",
            f"{figures.sentences_per_second:,.0f}",
            f"{figures.parameter_count:,}",
            f"{figures.megabytes:,.0f}",
        )
    Console().print(table)
