"""The `experiment` command."""

from pathlib import Path
from typing import Annotated, Optional

import typer

from sidelight.cli import model_options, read_options
from sidelight.errors import SidelightError


def run_experiment(
    output: Annotated[Path, typer.Option(help="The directory of the results. Repeat the command to resume.")],
    config: Annotated[
        Optional[Path], typer.Argument(help="A TOML file, such as configs/laptop.toml.", show_default=False)
    ] = None,
    data_directory: read_options.DataDirectoryOption = None,
    datasets: Annotated[
        Optional[list[str]], typer.Option("--dataset", help="Run only this dataset of CONFIG. Repeatable.")
    ] = None,
    overrides: Annotated[
        Optional[list[str]], typer.Option("--set", help="Override a key, such as training.epochs=1. Repeatable.")
    ] = None,
    workers: Annotated[
        Optional[int], typer.Option(min=1, help="Worker processes.", show_default="one per GPU, or one per core")
    ] = None,
    estimate_only: Annotated[
        bool, typer.Option("--estimate-only", help="Check CONFIG and estimate the time, without training.")
    ] = False,
    report_only: Annotated[
        bool, typer.Option("--report-only", help="Report on what has finished so far. Needs no CONFIG or data.")
    ] = False,
    device: model_options.DeviceOption = "auto",
    precision: model_options.PrecisionOption = "auto",
    allow_pickle: model_options.AllowPickleOption = False,
) -> None:
    """Compare retrieval methods as the paper does, and write a report."""
    if report_only:
        from sidelight.experiments.report import write_report

        write_report(output)
        return
    if config is None:
        raise SidelightError("CONFIG is missing. Give a TOML file, such as configs/quick.toml.")

    from sidelight.experiments import running

    running.run_experiment(
        config,
        output,
        overrides=overrides or (),
        datasets=datasets or (),
        worker_count=workers,
        estimate_only=estimate_only,
        device=device,
        precision=precision,
        allow_pickle=allow_pickle,
    )
