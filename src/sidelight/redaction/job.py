"""A redaction job: from files to an output file or stream, and optionally a key file."""

import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from sidelight.document import Document
from sidelight.errors import SidelightError
from sidelight.progress import track_progress
from sidelight.redaction.input import RedactionInput
from sidelight.redaction.key_file import check_key_path, open_key_file
from sidelight.redaction.output import select_renderer
from sidelight.redaction.redactor import Redaction, redact_documents
from sidelight.redaction.settings import RedactionSettings
from sidelight.rendering.escaping import escape_terminal_text
from sidelight.rendering.output_job import OutputJob, check_job_output, write_results

if TYPE_CHECKING:
    from sidelight.inference import Tagger

logger = logging.getLogger(__name__)


@dataclass
class RedactionJob:
    """Call the methods in order. The first two need no model, so that a usage or input error is reported at once."""

    source: RedactionInput
    output_path: Path | None
    format_name: str | None
    key_path: Path | None
    resume: bool

    def check_paths(self, other_input_paths: Sequence[Path]) -> None:
        paths = [*self.source.paths, *other_input_paths]
        if self.output_path:
            check_job_output(self.output_path, paths)
            paths.append(self.output_path)
        if self.key_path and self.resume:
            raise SidelightError("A job with --key-file cannot be resumed. Run it again without --resume.")
        if self.key_path:
            check_key_path(self.key_path, paths)

    def open_input(self) -> None:
        documents = self.source.read_documents()
        first_documents = list(islice(documents, 1))
        self._renderer = select_renderer(self.format_name, self.output_path, self.source, *first_documents)
        self._documents = chain(first_documents, documents)
        self._total_length = self.source.measure_length() if self.output_path else None
        if any(document.fields for document in first_documents):
            logger.warning(
                "The records have other fields. Only names that a record's text holds are removed from them. "
                "Add --drop-fields if they hold other personal data."
            )

    def write_output(self, tagger: "Tagger", settings: RedactionSettings, stream: TextIO) -> None:
        """Write to `output_path`, or to `stream` if that is None."""
        with open_key_file(self.key_path) as record_key:

            def redact_and_record(documents: Iterable[Document]) -> Iterator[Redaction]:
                for redaction in redact_documents(tagger, documents, settings):
                    record_key(redaction)
                    yield redaction

            if self.output_path is None:
                self._write_stream(redact_and_record(self._documents), stream)
                return
            signature = {
                "the model, corpus, gazetteer or precision": tagger.fingerprint,
                "--style, --labels, --threshold or --to": repr((settings, self._renderer.format_name)),
                **self.source.compute_signature(),
            }
            job = OutputJob(self.output_path, (), signature, resume=self.resume, total_length=self._total_length)
            write_results(self._documents, redact_and_record, self._renderer, job)

    def _write_stream(self, redactions: Iterable[Redaction], stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(newline="")  # Windows would otherwise translate the input's line endings.
        texts = chain([self._renderer.render_header()], map(self._renderer.render_document, redactions))
        if stream.isatty():  # A progress bar would interleave with the text.
            stream.writelines(map(escape_terminal_text, texts))
            return
        with track_progress("Redacting documents") as advance_progress:
            for text in texts:
                stream.write(text)
                stream.flush()
                advance_progress(1)
