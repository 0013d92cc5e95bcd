"""The `train` command."""

from pathlib import Path
from typing import Annotated, Optional

import typer

from sidelight.cli import model_options, read_options
from sidelight.cli.model_options import RESEARCH_PANEL


def run_train(
    train: Annotated[
        list[Path], typer.Argument(help="Annotated files, or a dataset such as ncbi.", show_default=False)
    ],
    output: Annotated[Path, typer.Option(help="The model directory to write.", show_default=False)],
    dev: Annotated[
        Optional[Path], typer.Option(help="Annotated file that selects the epoch.", show_default="a tenth of TRAIN")
    ] = None,
    corpus: model_options.CorpusOption = None,
    gazetteer: model_options.GazetteerOption = None,
    encoder: Annotated[
        Optional[str],
        typer.Option(help="Hugging Face NAME or NAME@REVISION, or a directory.", show_default="by script"),
    ] = None,
    epochs: Annotated[
        Optional[int], typer.Option(help="Passes over the training data.", show_default="by size")
    ] = None,
    init_from: Annotated[
        Optional[str],
        typer.Option(help="A trained model to continue from. The data may add labels.", show_default=False),
    ] = None,
    resume: model_options.ResumeOption = False,
    overwrite: model_options.OverwriteOption = False,
    retrieval: model_options.RetrievalOption = None,
    alpha: model_options.AlphaOption = None,
    top_k: Annotated[
        Optional[int],
        typer.Option(help="Contexts per sentence.", show_default="by method", rich_help_panel=RESEARCH_PANEL),
    ] = None,
    retrieval_encoder: model_options.RetrievalEncoderOption = None,
    layer: model_options.LayerOption = None,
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
    """Train a tagger on labelled sentences, with contexts from a corpus."""
    from sidelight.training import train_tagger

    train_tagger(
        train,
        output_directory=output,
        dev=dev,
        corpus=corpus or (),
        gazetteer=gazetteer or (),
        init_from=init_from,
        config=config,
        resume=resume,
        overwrite=overwrite,
        device=device,
        precision=precision,
        allow_pickle=allow_pickle,
        read_options=read_options.build_read_options(format, tag_column, text_column, encoding, label_map),
        encoder=encoder,
        epochs=epochs,
        retrieval=retrieval,
        alpha=alpha,
        top_k=top_k,
        retrieval_encoder=retrieval_encoder,
        retrieval_layer=layer,
        seed=seed,
    )
