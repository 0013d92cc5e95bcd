"""The `sidelight` entry point."""

import errno
import importlib
import os
import sys
from typing import Annotated

import typer

from sidelight.cli.console import install_console, print_error
from sidelight.errors import SidelightError

COMMAND_NAMES = (
    "demo",
    "train",
    "tag",
    "evaluate",
    "score",
    "index",
    "search",
    "coverage",
    "convert",
    "inspect",
    "export",
    "sample",
    "distill",
    "redact",
    "serve",
    "experiment",
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        typer.echo(f"sidelight {version('sidelight')}")
        raise typer.Exit


def _start_command(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version and exit.", callback=_print_version)
    ] = False,
) -> None:
    install_console()


def create_application() -> typer.Typer:
    application = typer.Typer(
        help="Train and run a named-entity tagger that reads helpful passages from your own corpus.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    application.callback()(_start_command)
    for name in COMMAND_NAMES:
        application.command(name)(getattr(importlib.import_module(f"sidelight.cli.{name}"), f"run_{name}"))
    return application


def run_application() -> None:
    """Run a command. A usage, input or operating-system error is one message and exit status 2."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        create_application()()
    except SidelightError as error:
        print_error(str(error))
        sys.exit(2)
    except OSError as error:
        location = f"{error.filename}: " if error.filename else ""
        remedy = "Free some disk space and add --resume." if error.errno == errno.ENOSPC else "Correct this and retry."
        print_error(f"{location}{error.strerror or error}. {remedy}")
        sys.exit(2)
