"""Options of every command that runs a model."""

from pathlib import Path
from typing import Annotated

import typer

HARDWARE_PANEL = "Hardware and safety"
RESEARCH_PANEL = "Research"

ModelArgument = Annotated[
    str,
    typer.Argument(help="A directory that train wrote, or a Hugging Face token-classification checkpoint."),
]
CorpusOption = Annotated[
    list[Path] | None,
    typer.Option("--corpus", help="Text file, dataset, directory or index to retrieve contexts from. Repeatable."),
]
GazetteerOption = Annotated[
    list[Path] | None, typer.Option("--gazetteer", help="List of entity names, one per line. Repeatable.")
]
DeviceOption = Annotated[
    str, typer.Option("--device", help="auto, cpu, cuda, cuda:N or mps.", rich_help_panel=HARDWARE_PANEL)
]
PrecisionOption = Annotated[
    str,
    typer.Option(
        "--precision", help="auto (bf16 where it is native), fp32 or bf16.", rich_help_panel=HARDWARE_PANEL
    ),
]
AllowPickleOption = Annotated[
    bool,
    typer.Option(
        "--allow-pickle",
        help="Read pytorch_model.bin weights, which can run code. Only for checkpoints that you trust.",
        rich_help_panel=HARDWARE_PANEL,
    ),
]
