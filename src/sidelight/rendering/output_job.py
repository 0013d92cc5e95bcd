"""Tag documents into an output file, in chunks after which an interrupted job can resume."""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

import xxhash

from sidelight.artifacts.atomic_file import check_output_path
from sidelight.artifacts.resumable_output import RESTART_REMEDY, ResumableOutput, open_resumable_output
from sidelight.chunking import split_into_chunks
from sidelight.document import Document
from sidelight.errors import SidelightError
from sidelight.progress import track_progress
from sidelight.rendering.renderers import Renderer, check_output_format, create_renderer

# Chunk boundaries depend on the input alone. A resumed job therefore forms the same batches as an uninterrupted one,
# and its scores have the same rounding errors.
MAX_CHUNK_DOCUMENT_COUNT = 512
MAX_CHUNK_LENGTH = 64_000

logger = logging.getLogger(__name__)

Result = TypeVar("Result")
ProcessFunction = Callable[[Iterable[Document]], Iterable[Result]]


@dataclass(frozen=True)
class OutputJob:
    """The destination and settings of a job.

    Attributes:
        signature: Every input and setting that the output depends on. `resume` requires it to be unchanged.
        total_length: The number of characters in the input, if known, for the estimate of the remaining time.
    """

    path: Path
    labels: Sequence[str]
    signature: Mapping[str, str]
    include_contexts: bool = False
    resume: bool = False
    total_length: int | None = None


class _InputDigest:
    """A running hash of the documents read, which detects changes in input that is not a file."""

    def __init__(self) -> None:
        self._hash = xxhash.xxh3_128()
        self.length = 0

    def add_documents(self, documents: Iterable[Document]) -> None:
        for document in documents:
            word_spans = [sentence.word_spans for sentence in document.sentences]
            self._hash.update(json.dumps([document.id, document.text, dict(document.fields), word_spans], default=str))
            self.length += len(document.text)

    def get_value(self) -> str:
        return self._hash.hexdigest()


def check_job_output(path: Path, input_paths: Sequence[Path]) -> None:
    """Raise unless a job can write `path` without replacing an input, or a file in an input directory."""
    check_output_path(path, input_paths)
    check_output_format(path)
    if path.exists() and any(item.is_dir() and path.resolve().is_relative_to(item.resolve()) for item in input_paths):
        raise SidelightError(f"--output {path} is also an input, as a file of a directory. Choose another output path.")
    if not os.access(path.parent, os.W_OK):
        raise SidelightError(f"--output {path}: the directory {path.parent} is not writable. Choose another.")


def write_tagged_documents(
    documents: Iterable[Document], tag_documents: ProcessFunction[Document], job: OutputJob
) -> None:
    """Write `tag_documents(documents)` in the format of the suffix of `job.path`."""
    remaining = iter(documents)
    first_documents = list(islice(remaining, 1))
    fields = first_documents[0].fields if first_documents else {}
    field_names = [name for name, value in fields.items() if not isinstance(value, list | dict)]
    renderer = create_renderer(job.path, job.labels, field_names, job.include_contexts)
    write_results(chain(first_documents, remaining), tag_documents, renderer, job)


def write_results(
    documents: Iterator[Document],
    process_documents: ProcessFunction[Result],
    renderer: Renderer[Result],
    job: OutputJob,
) -> None:
    """Write `process_documents(documents)` to `job.path`, which appears only when it is complete."""
    with open_resumable_output(job.path, job.signature, job.resume) as output:
        try:
            _write_chunks(documents, process_documents, renderer, output, job.total_length)
        except OSError as error:
            raise SidelightError(
                f"Could not finish {job.path}: {error}. Correct this, and run the same command with --resume."
            ) from error


def _write_chunks(
    documents: Iterator[Document],
    process_documents: ProcessFunction[Result],
    renderer: Renderer[Result],
    output: ResumableOutput,
    total_length: int | None,
) -> None:
    digest = _InputDigest()
    if output.checkpoint.record_count:
        _skip_finished_documents(documents, digest, output)
    header = "" if output.checkpoint.record_count else renderer.render_header()
    with track_progress("Tagging characters", total_length and total_length - digest.length) as advance_progress:
        for chunk in split_into_chunks(
            documents, lambda item: len(item.text), MAX_CHUNK_LENGTH, MAX_CHUNK_DOCUMENT_COUNT
        ):
            text = header + "".join(map(renderer.render_document, process_documents(chunk)))
            digest.add_documents(chunk)
            output.append_records(_encode_text(text), len(chunk), digest.get_value())
            advance_progress(sum(len(document.text) for document in chunk))
            header = ""
    output.publish_output(_encode_text(header + renderer.render_footer()))


def _skip_finished_documents(documents: Iterator[Document], digest: _InputDigest, output: ResumableOutput) -> None:
    record_count = output.checkpoint.record_count
    digest.add_documents(islice(documents, record_count))
    if digest.get_value() != output.checkpoint.record_digest:
        raise SidelightError(
            f"Cannot resume {output.path}: the first {record_count:,} input documents changed since the job started. "
            f"Give the same input in the same order, or {RESTART_REMEDY}."
        )
    logger.info("Resuming %s after %s documents.", output.path, f"{record_count:,}")


def _encode_text(text: str) -> bytes:
    """Lone surrogates, which JSON input can hold, become escapes."""
    return text.encode("utf-8", "backslashreplace")
