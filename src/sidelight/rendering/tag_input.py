"""The input of a tagging job."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import xxhash

from sidelight.document import Document
from sidelight.formats.options import ReadOptions
from sidelight.formats.raw import read_file_documents, read_given_texts
from sidelight.formats.raw.input_files import InputFile
from sidelight.progress import track_progress

HASH_BLOCK_SIZE = 1 << 20


@dataclass(frozen=True)
class TagInput:
    """The values of `--text`, followed by the files."""

    texts: Sequence[str]
    files: Sequence[InputFile]
    options: ReadOptions

    @property
    def paths(self) -> list[Path]:
        return [file.path for file in self.files]

    def open_documents(self) -> Iterator[Document]:
        """Return the documents. The first is read now, so that an unreadable input fails before the model loads."""
        documents = self.read_documents()
        return chain(list(islice(documents, 1)), documents)

    def measure_length(self) -> int | None:
        """Validate the whole input and return its character count, or None if it includes a pipe."""
        if not all(map(_is_regular_file, self.paths)):
            return None
        length = 0
        previous_level = logging.root.manager.disable
        logging.disable(logging.WARNING)  # The second pass logs the readers' warnings.
        try:
            with track_progress("Checking documents") as advance_progress:
                for document in self.read_documents():
                    length += len(document.text)
                    advance_progress(1)
        finally:
            logging.disable(previous_level)
        return length

    def compute_signature(self) -> dict[str, str]:
        """Return the read options and a digest of each input. A pipe can be read only once, so it has none."""
        names = ("format", "text_column", "tag_column", "encoding", "lines")
        signature = {f"--{name.replace('_', '-')}": repr(getattr(self.options, name)) for name in names}
        signature["--text"] = xxhash.xxh3_128_hexdigest(ascii(list(self.texts)))
        return signature | {f"input {path}": _hash_file(path) for path in filter(_is_regular_file, self.paths)}

    def read_documents(self) -> Iterator[Document]:
        yield from read_given_texts(self.texts, self.options.lines)
        for file in self.files:
            yield from read_file_documents(file, self.options)


def _is_regular_file(path: Path) -> bool:
    return str(path) != "-" and not path.is_relative_to("/dev") and path.is_file()


def _hash_file(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb") as stream:
        while block := stream.read(HASH_BLOCK_SIZE):
            digest.update(block)
    return digest.hexdigest()
