"""Options of every command that runs a model."""

from pathlib import Path
from typing import Annotated, Optional

import typer

HARDWARE_PANEL = "Hardware and safety"
RESEARCH_PANEL = "Research"
# Conversion to int8 takes as long as int8 saves on about this many characters, whatever the model's size.
_MIN_INT8_CHARACTERS = 8000

ModelArgument = Annotated[
    str,
    typer.Argument(help="A directory that train wrote, or a Hugging Face token-classification checkpoint."),
]
CorpusOption = Annotated[
    Optional[list[Path]],
    typer.Option("--corpus", help="Text file, dataset, directory or index to retrieve contexts from. Repeatable."),
]
GazetteerOption = Annotated[
    Optional[list[Path]], typer.Option("--gazetteer", help="List of entity names, one per line. Repeatable.")
]
DeviceOption = Annotated[
    str, typer.Option("--device", help="auto, cpu, cuda, cuda:N or mps.", rich_help_panel=HARDWARE_PANEL)
]
PrecisionOption = Annotated[
    str,
    typer.Option(
        "--precision",
        help="auto, fp32, bf16 or int8. auto tags in int8 on an x86 CPU, and otherwise uses bf16 where it is native.",
        rich_help_panel=HARDWARE_PANEL,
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
RetrievalOption = Annotated[
    Optional[str],
    typer.Option(
        "--retrieval",
        help="auto, none, bm25, random, bertscore or bertscore-perplexity. Default: auto.",
        show_default=False,
        rich_help_panel=RESEARCH_PANEL,
    ),
]
RetrievalEncoderOption = Annotated[
    Optional[str],
    typer.Option(
        "--retrieval-encoder", help="The encoder for BERTScore.", show_default=False, rich_help_panel=RESEARCH_PANEL
    ),
]
LayerOption = Annotated[
    Optional[int],
    typer.Option(
        "--layer", help="The encoder layer for BERTScore.", show_default=False, rich_help_panel=RESEARCH_PANEL
    ),
]
AlphaOption = Annotated[
    Optional[float],
    typer.Option(
        "--alpha",
        help="The weight of similarity against perplexity, from 0 to 1. Default: 0.9.",
        show_default=False,
        rich_help_panel=RESEARCH_PANEL,
    ),
]
ResumeOption = Annotated[bool, typer.Option("--resume", help="Continue an interrupted run with the same --output.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace what an earlier run wrote to --output.")]
SeedOption = Annotated[
    Optional[int], typer.Option("--seed", help="Random seed.", show_default="0", rich_help_panel=RESEARCH_PANEL)
]
ConfigOption = Annotated[
    Optional[Path],
    typer.Option("--config", help="TOML file of further settings.", show_default=False, rich_help_panel=RESEARCH_PANEL),
]


def select_precision(precision: str, texts: Optional[list[str]], files: Optional[list[Path]]) -> str:
    """Return fp32 in place of auto if the whole input is a short `--text`."""
    is_short = texts and not files and sum(map(len, texts)) < _MIN_INT8_CHARACTERS
    return "fp32" if precision == "auto" and is_short else precision
