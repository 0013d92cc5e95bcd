"""Tagged documents as coloured text on a terminal, and as JSON Lines otherwise."""

from collections.abc import Iterable, Sequence
from typing import TextIO

from rich.console import Console

from sidelight.document import Document
from sidelight.progress import track_progress
from sidelight.rendering.renderers import JsonLinesRenderer
from sidelight.rendering.terminal import TerminalRenderer


def write_standard_output(
    documents: Iterable[Document], stream: TextIO, labels: Sequence[str], include_contexts: bool
) -> None:
    if stream.isatty():
        _write_colored_text(documents, Console(file=stream, soft_wrap=True), TerminalRenderer(labels, include_contexts))
    else:
        _write_json_lines(documents, stream, JsonLinesRenderer(include_contexts))


def _write_colored_text(documents: Iterable[Document], console: Console, renderer: TerminalRenderer) -> None:
    """No progress bar is shown, because it would interleave with the text."""
    for document in documents:
        for line in renderer.render_lines(document):
            console.print(line)


def _write_json_lines(documents: Iterable[Document], stream: TextIO, renderer: JsonLinesRenderer) -> None:
    with track_progress("Tagging documents") as advance_progress:
        for document in documents:
            stream.write(renderer.render_document(document))
            stream.flush()
            advance_progress(1)
