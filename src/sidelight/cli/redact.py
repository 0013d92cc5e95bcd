"""The `redact` command."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Optional, cast

import typer

from sidelight.cli import model_options, read_options, tag

TextOption = Annotated[Optional[list[str]], typer.Option("--text", help="A text to redact. Repeatable.")]
OutputOption = Annotated[Optional[Path], typer.Option("--output", help="Write .txt, .jsonl, .csv or .tsv.")]
ToOption = Annotated[
    Optional[str], typer.Option("--to", help="text, jsonl, csv or tsv. Default: text for one text, else jsonl.")
]
StyleOption = Annotated[str, typer.Option("--style", help="Replace a name by a numbered pseudonym, a label or a mask.")]
LabelsOption = Annotated[Optional[str], typer.Option("--labels", help="Remove only these labels, such as PER,LOC.")]
ThresholdOption = Annotated[
    Optional[float],
    typer.Option("--threshold", help="Remove each word with at least this probability. The default favours recall."),
]
KeyFileOption = Annotated[
    Optional[Path], typer.Option("--key-file", help="Write the removed text to this new file, readable only by you.")
]
DropFieldsOption = Annotated[bool, typer.Option("--drop-fields", help="Omit the records' own ids and other fields.")]
KeepFileNamesOption = Annotated[
    bool, typer.Option("--keep-file-names", help="Use file names in ids, instead of file-1, file-2 and so on.")
]


def run_redact(
    model: model_options.ModelArgument,
    files: tag.FilesArgument = None,
    texts: TextOption = None,
    output: OutputOption = None,
    output_format: ToOption = None,
    style: StyleOption = "pseudonym",
    labels: LabelsOption = None,
    threshold: ThresholdOption = None,
    key_file: KeyFileOption = None,
    drop_fields: DropFieldsOption = False,
    keep_file_names: KeepFileNamesOption = False,
    lines: tag.LinesOption = False,
    resume: tag.ResumeOption = False,
    corpus: model_options.CorpusOption = None,
    gazetteer: model_options.GazetteerOption = None,
    format: read_options.FormatOption = None,
    text_column: read_options.TextColumnOption = None,
    tag_column: read_options.TagColumnOption = None,
    encoding: read_options.EncodingOption = "utf-8",
    label_map: read_options.LabelMapOption = None,
    data_directory: read_options.DataDirectoryOption = None,
    device: model_options.DeviceOption = "auto",
    precision: model_options.PrecisionOption = "auto",
    allow_pickle: model_options.AllowPickleOption = False,
) -> None:
    """Replace the names in texts and files by pseudonyms, labels or masks."""
    from sidelight.formats.raw import list_input_files
    from sidelight.redaction.input import RedactionInput
    from sidelight.redaction.job import RedactionJob
    from sidelight.redaction.messages import withhold_quoted_input
    from sidelight.redaction.settings import DEFAULT_THRESHOLD, RedactionSettings, Style
    from sidelight.rendering.label_selection import select_labels

    tag.check_job_options(threshold, resume, output)
    settings = RedactionSettings(cast(Style, style), threshold=DEFAULT_THRESHOLD if threshold is None else threshold)
    options = read_options.build_read_options(format, tag_column, text_column, encoding, label_map, lines)
    input_files = list_input_files(files or tag.get_default_paths(texts), "test")
    source = RedactionInput(texts or [], input_files, options, keep_file_names, drop_fields)
    with withhold_quoted_input():
        job = RedactionJob(source, output, output_format, key_file, resume)
        job.check_paths([*(files or []), *(corpus or []), *(gazetteer or []), Path(model)])
        job.open_input()

        from sidelight.inference import load_tagger

        tagger = load_tagger(
            model,
            corpus=corpus or [],
            gazetteer=gazetteer or [],
            device=device,
            precision=model_options.select_precision(precision, texts, files),
            allow_pickle=allow_pickle,
            read_options=replace(options, format=None, label_map={}),
        )
        selection = select_labels(tagger.labels, labels, options.label_map)
        settings = replace(settings, labels=selection.model_labels, label_names=selection.label_names)
        job.write_output(tagger, settings, sys.stdout)
