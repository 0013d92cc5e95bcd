"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

from sidelight.cli.console import print_message
from sidelight.cli.model_options import OverwriteOption


def run_export(
    model: Annotated[Path, typer.Argument(help="A directory that train wrote.", show_default=False)],
    output: Annotated[Path, typer.Option(help="The model directory to write.", show_default=False)],
    without_corpus: Annotated[
        bool, typer.Option("--without-corpus", help="Leave out every passage, n-gram, gazetteer name and path.")
    ] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Copy a model, optionally without any of your text, so that it is safe to share."""
    from sidelight.inference.export import export_model
    from sidelight.inference.model_card import format_save_notice

    exported = export_model(model, output, without_corpus=without_corpus, overwrite=overwrite)
    print_message(format_save_notice(exported, output))
