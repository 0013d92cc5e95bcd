"""The `index` command."""

from pathlib import Path
from typing import Annotated

import typer

from sidelight.cli import model_options, read_options
from sidelight.cli.console import print_message


def run_index(
    files: Annotated[
        list[Path], typer.Argument(help="Text files, datasets, directories or indexes.", show_default=False)
    ],
    output: Annotated[Path, typer.Option(help="The index directory to write.", show_default=False)],
    append: Annotated[bool, typer.Option("--append", help="Add the new passages to an existing index.")] = False,
    resume: model_options.ResumeOption = False,
    overwrite: model_options.OverwriteOption = False,
    retrieval: model_options.RetrievalOption = None,
    retrieval_encoder: model_options.RetrievalEncoderOption = None,
    layer: model_options.LayerOption = None,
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
    """Store a corpus for search. A line is a passage, and identical passages are merged."""
    from sidelight.retrieval.indexing import build_index

    corpus = build_index(
        files,
        output,
        retrieval=retrieval or "auto",
        retrieval_encoder=retrieval_encoder,
        layer=layer,
        append=append,
        resume=resume,
        overwrite=overwrite,
        device=device,
        precision=precision,
        allow_pickle=allow_pickle,
        read_options=read_options.build_read_options(format, tag_column, text_column, encoding, label_map),
    )
    print_message(f"{output} holds {len(corpus):,} distinct passages.")
