"""The `tag` command."""

# typer 0.12.3 does not accept `X | None`.
# ruff: noqa: UP007

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Optional

import typer

from sidelight.cli.model_options import (
    AllowPickleOption,
    CorpusOption,
    DeviceOption,
    GazetteerOption,
    ModelArgument,
    PrecisionOption,
    select_precision,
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
from sidelight.document import Document
from sidelight.errors import SidelightError

FilesArgument = Annotated[
    Optional[list[Path]],
    typer.Argument(
        help="Text, JSON Lines, CSV, PubMed XML or annotated files, directories of them, or - for standard input.",
        show_default=False,
    ),
]
TextOption = Annotated[Optional[list[str]], typer.Option("--text", help="A text to tag. Repeatable.")]
OutputOption = Annotated[
    Optional[Path], typer.Option("--output", help="Write .jsonl, .csv or .tsv (a row per mention), or .html.")
]
LinesOption = Annotated[bool, typer.Option("--lines", help="Read each line of a text file as a document.")]
IncludeContextsOption = Annotated[
    bool, typer.Option("--include-contexts", help="Show the retrieved passages, with their files and lines.")
]
LabelsOption = Annotated[Optional[str], typer.Option("--labels", help="Report only these labels, such as PER,LOC.")]
ThresholdOption = Annotated[
    Optional[float],
    typer.Option("--threshold", help="Report only entities with at least this probability, from 0 to 1."),
]
ResumeOption = Annotated[bool, typer.Option("--resume", help="Continue an interrupted job with the same --output.")]


def run_tag(
    model: ModelArgument,
    files: FilesArgument = None,
    texts: TextOption = None,
    output: OutputOption = None,
    lines: LinesOption = False,
    include_contexts: IncludeContextsOption = False,
    labels: LabelsOption = None,
    threshold: ThresholdOption = None,
    resume: ResumeOption = False,
    corpus: CorpusOption = None,
    gazetteer: GazetteerOption = None,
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
    """Find the entities in texts and files."""
    from sidelight.formats.raw import list_input_files
    from sidelight.rendering.label_selection import select_labels
    from sidelight.rendering.output_job import OutputJob, check_job_output, write_tagged_documents
    from sidelight.rendering.standard_output import write_standard_output
    from sidelight.rendering.tag_input import TagInput

    check_job_options(threshold, resume, output)
    options = build_read_options(format, tag_column, text_column, encoding, label_map, lines)
    tag_input = TagInput(texts or [], list_input_files(files or get_default_paths(texts), "test"), options)
    if output:
        check_job_output(output, [*tag_input.paths, *(corpus or []), *(gazetteer or []), Path(model)])
    total_length = tag_input.measure_length() if output else None
    documents = tag_input.open_documents()

    from sidelight.inference import load_tagger

    tagger = load_tagger(
        model,
        corpus=corpus or [],
        gazetteer=gazetteer or [],
        device=device,
        precision=select_precision(precision, texts, files),
        allow_pickle=allow_pickle,
        read_options=replace(options, format=None, label_map={}),
    )
    selection = select_labels(tagger.labels, labels, options.label_map)

    def tag_documents(documents: Iterable[Document]) -> Iterator[Document]:
        tagged_documents = tagger.tag_documents(documents, labels=selection.model_labels, threshold=threshold)
        return map(selection.rename_labels, tagged_documents)

    if output is None:
        write_standard_output(tag_documents(documents), sys.stdout, selection.output_labels, include_contexts)
        return
    signature = {
        "the model, corpus, gazetteer or precision": tagger.fingerprint,
        "--labels or --label-map": repr(sorted(selection.label_names.items())),
        "--threshold": repr(threshold),
        "--include-contexts": repr(include_contexts),
        **tag_input.compute_signature(),
    }
    job = OutputJob(output, selection.output_labels, signature, include_contexts, resume, total_length)
    write_tagged_documents(documents, tag_documents, job)


def check_job_options(threshold: float | None, resume: bool, output: Path | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise SidelightError(f"--threshold {threshold} is not a probability. Give a number from 0 to 1.")
    if resume and output is None:
        raise SidelightError("--resume continues a job that writes a file. Give the same --output as before.")


def get_default_paths(texts: list[str] | None) -> list[Path]:
    """Without FILE and --text, the input is standard input, unless that is a terminal."""
    if texts:
        return []
    if sys.stdin is None or sys.stdin.isatty():
        raise SidelightError('There is no input. Give a FILE, --text "Some text.", or - for standard input.')
    return [Path("-")]
