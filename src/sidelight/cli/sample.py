"""The `sample` command."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Optional

import typer

from sidelight.cli.annotated_output import write_annotated_output
from sidelight.cli.console import print_message
from sidelight.cli.model_options import AllowPickleOption, CorpusOption, DeviceOption, GazetteerOption, PrecisionOption
from sidelight.cli.read_options import (
    DataDirectoryOption,
    EncodingOption,
    FormatOption,
    LabelMapOption,
    TagColumnOption,
    TextColumnOption,
    build_read_options,
)
from sidelight.document import Document
from sidelight.errors import SidelightError
from sidelight.formats.label_map import map_label
from sidelight.tag_schemes import OUTSIDE

FilesArgument = Annotated[
    list[Path], typer.Argument(help="Unlabelled text: files, directories, or - for standard input.", show_default=False)
]
CountOption = Annotated[int, typer.Option("--count", help="The number of sentences or documents.", show_default=False)]
ModelOption = Annotated[
    Optional[str], typer.Option("--model", help="Select what this model is unsure of, and pre-annotate with it.")
]
ExcludeOption = Annotated[
    Optional[list[Path]], typer.Option("--exclude", help="A dataset or an earlier sample to leave out. Repeatable.")
]
ToOption = Annotated[
    Optional[str], typer.Option("--to", help="doccano, label-studio, jsonl, or another format of convert.")
]
OutputOption = Annotated[Optional[Path], typer.Option("--output", help="File to write. Default: standard output.")]
UnitOption = Annotated[str, typer.Option("--unit", help="sentence or document.")]
LinesOption = Annotated[
    Optional[bool],
    typer.Option(
        "--lines/--no-lines",
        help="Read a text file by line, or as one document. Default: by line, except with --unit document.",
        show_default=False,
    ),
]
PoolSizeOption = Annotated[
    Optional[int],
    typer.Option("--pool-size", help="The most candidates to score. Default: 10,000 sentences or 2,000 documents."),
]
SeedOption = Annotated[int, typer.Option("--seed", help="The seed that draws the pool from a larger input.")]


def run_sample(
    files: FilesArgument,
    count: CountOption,
    model: ModelOption = None,
    gazetteer: GazetteerOption = None,
    exclude: ExcludeOption = None,
    to: ToOption = None,
    output: OutputOption = None,
    unit: UnitOption = "sentence",
    lines: LinesOption = None,
    pool_size: PoolSizeOption = None,
    seed: SeedOption = 0,
    corpus: CorpusOption = None,
    format: FormatOption = None,
    text_column: TextColumnOption = None,
    tag_column: TagColumnOption = None,
    encoding: EncodingOption = "utf-8",
    label_map: LabelMapOption = None,
    data_directory: DataDirectoryOption = None,
    device: DeviceOption = "auto",
    precision: PrecisionOption = "auto",
    allow_pickle: AllowPickleOption = False,
) -> None:
    """Select the sentences or documents that are most worth annotating, and pre-annotate them."""
    from sidelight.artifacts.atomic_file import check_output_path
    from sidelight.formats.raw import list_input_files, read_text_documents
    from sidelight.formats.writers import resolve_output_format
    from sidelight.gazetteer import read_gazetteer
    from sidelight.rendering.tag_input import TagInput

    resolve_output_format(to or "jsonl")
    if corpus and model is None:
        raise SidelightError("--corpus gives contexts to --model, which is not set. Give the text to sample as FILE.")
    options = build_read_options(format, tag_column, text_column, encoding, label_map)
    by_line = unit == "sentence" if lines is None else lines
    sample_input = TagInput([], list_input_files(files), replace(options, lines=by_line))
    excluded_paths = [file.path for file in list_input_files(exclude or [])]
    if output is not None:
        check_output_path(output, [*sample_input.paths, *excluded_paths, *(gazetteer or []), *(corpus or [])])
    documents = sample_input.open_documents()

    from sidelight.inference import load_tagger
    from sidelight.training.sampling.sample import check_sampling_options, sample_documents

    check_sampling_options(count, unit, pool_size, seed)
    file_options = replace(options, format=None, label_map={})
    tagger = None
    if model is not None:
        tagger = load_tagger(
            model,
            corpus=corpus or [],
            gazetteer=gazetteer or [],
            device=device,
            precision=precision,
            allow_pickle=allow_pickle,
            read_options=file_options,
        )
    selected = sample_documents(
        documents,
        count,
        tagger=tagger,
        gazetteer=read_gazetteer(gazetteer, file_options) if gazetteer and tagger is None else None,
        exclude=read_text_documents(excluded_paths, replace(options, format=None, text_column=None, lines=by_line)),
        unit=unit,
        pool_size=pool_size,
        seed=seed,
    )
    _write_sample([_rename_labels(document, options.label_map) for document in selected], output, to)


def _rename_labels(document: Document, label_map: Mapping[str, str]) -> Document:
    entities = (replace(entity, label=map_label(entity.label, label_map)) for entity in document.entities)
    return replace(document, entities=tuple(entity for entity in entities if entity.label != OUTSIDE))


def _write_sample(documents: Sequence[Document], output: Path | None, to: str | None) -> None:
    from sidelight.rendering.standard_output import write_standard_output

    labels = [entity.label for document in documents for entity in document.entities]
    if output is None and to is None:
        write_standard_output(documents, sys.stdout, sorted(set(labels)), include_contexts=False)
    else:
        write_annotated_output(documents, output, to or "jsonl", is_gold=False)
    word_count = sum(len(sentence.word_spans) for document in documents for sentence in document.sentences)
    print_message(
        f"Selected {len(documents):,} texts with {word_count:,} words and {len(labels):,} suggested entities."
    )
