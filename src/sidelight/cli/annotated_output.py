"""Annotated documents in a chosen format, in a file or on standard output."""

import sys
from collections.abc import Iterable
from pathlib import Path

from sidelight.document import Document
from sidelight.errors import SidelightError
from sidelight.rendering.escaping import escape_control_characters


def write_annotated_output(
    documents: Iterable[Document], output: Path | None, to: str, scheme: str | None = None, is_gold: bool | None = None
) -> None:
    """Write to `output`, or to standard output if it is None or `-`."""
    from sidelight.formats.writers import encode_documents, resolve_output_format, write_documents

    if output is not None and output != Path("-"):
        write_documents(documents, output, to, scheme, is_gold)
    elif resolve_output_format(to, scheme)[0] == "docbin" and sys.stdout.isatty():
        raise SidelightError("--to docbin is binary, and standard output is a terminal. Give --output FILE.spacy.")
    else:
        _print_chunks(encode_documents(documents, to, scheme, is_gold))


def _print_chunks(chunks: Iterable[bytes]) -> None:
    if sys.stdout.isatty():
        for chunk in chunks:
            sys.stdout.write("\n".join(map(escape_control_characters, chunk.decode().split("\n"))))
    else:
        sys.stdout.buffer.writelines(chunks)
    sys.stdout.flush()
