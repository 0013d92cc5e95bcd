"""The `evaluate` command."""

from typing import Annotated

import typer

from sidelight.cli.model_options import (
    AllowPickleOption,
    CorpusOption,
    DeviceOption,
    GazetteerOption,
    ModelArgument,
    PrecisionOption,
)
from sidelight.cli.read_options import (
    DataDirectoryOption,
    EncodingOption,
    FormatOption,
    LabelMapOption,
    TagColumnOption,
    TextColumnOption,
    build_read_options,
)
from sidelight.cli.score import GoldArgument, JsonOption, print_json
from sidelight.datasets import resolve_dataset_path

ErrorsOption = Annotated[
    bool, typer.Option("--errors", help="List each missed, spurious, wrong-boundary and wrong-label entity.")
]


def run_evaluate(
    model: ModelArgument,
    gold: GoldArgument,
    as_json: JsonOption = False,
    errors: ErrorsOption = False,
    corpus: CorpusOption = None,
    gazetteer: GazetteerOption = None,
    format: FormatOption = None,
    tag_column: TagColumnOption = None,
    text_column: TextColumnOption = None,
    encoding: EncodingOption = "utf-8",
    label_map: LabelMapOption = None,
    data_directory: DataDirectoryOption = None,
    device: DeviceOption = "auto",
    precision: PrecisionOption = "auto",
    allow_pickle: AllowPickleOption = False,
) -> None:
    """Tag an annotated file and score the result against its entities."""
    from sidelight.formats import read_documents

    gold = resolve_dataset_path(gold, "test")
    options = build_read_options(format, tag_column, text_column, encoding, label_map)
    gold_documents = list(read_documents(gold, options))  # Reports bad input before the slow import of torch.

    from sidelight.cli.score_tables import print_evaluation
    from sidelight.evaluation import evaluate_tagger
    from sidelight.inference import load_tagger

    tagger = load_tagger(
        model,
        corpus=corpus or [],
        gazetteer=gazetteer or [],
        device=device,
        precision=precision,
        allow_pickle=allow_pickle,
        read_options=options,
    )
    evaluation = evaluate_tagger(tagger, gold_documents)
    if as_json:
        print_json(evaluation.to_json(include_errors=errors))
    else:
        print_evaluation(evaluation, include_errors=errors)
