"""Input files and pipes as text, with lookahead and size limits."""

import codecs
import gzip
import io
import sys
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sidelight.errors import InputError, SidelightError
from sidelight.formats.options import ReadOptions

MAX_DOCUMENT_BYTES = 100_000_000
MAX_UNSTREAMED_BYTES = 1_000_000_000
CHUNK_BYTES = 1 << 16
PEEK_CHARACTERS = 1 << 16
STANDARD_INPUT_NAME = "<stdin>"


def count_bytes(text: str) -> int:
    """Return the size of `text` in UTF-8."""
    return len(text) if text.isascii() else len(text.encode("utf-8", "surrogatepass"))


def check_document_size(byte_count: int, source: str, line: int | None, unit: str = "document") -> None:
    if byte_count > MAX_DOCUMENT_BYTES:
        limit = f"{MAX_DOCUMENT_BYTES / 1e6:g} MB"
        raise InputError(source, line, f"the {unit} exceeds the limit of {limit}. Split it into smaller {unit}s.")


def check_unstreamed_size(byte_count: int, source: str) -> None:
    if byte_count > MAX_UNSTREAMED_BYTES:
        limit = f"{MAX_UNSTREAMED_BYTES / 1e9:g} GB"
        raise InputError(source, None, f"input that cannot be streamed exceeds the limit of {limit}. Split the file.")


class TextStream:
    """Decoded input without a BOM or newline translation. Peeking consumes nothing, so it works on pipes.

    Attributes:
        source: The input's name in messages.
        first_bytes: The start of the decompressed input, for recognising binary formats.
    """

    def __init__(self, binary: io.BufferedIOBase, source: str, encoding: str = "utf-8") -> None:
        self.source = source
        self._binary = binary
        self._encoding = encoding
        self._decoder = _create_decoder(encoding)
        self._lookahead: deque[str] = deque()
        self._decoded_line_count = 0
        self._is_at_start = True
        self._unread_bytes = b""
        self.first_bytes = self._unread_bytes = self.read_bytes()

    def read_bytes(self) -> bytes:
        """Return the next undecoded chunk, which is empty at the end. Do not combine with the text methods."""
        data, self._unread_bytes = self._unread_bytes, b""
        try:
            return data or self._binary.read1(CHUNK_BYTES)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(self.source, None, f"the gzip data is corrupt ({error}). Compress it again.") from error

    def peek_text(self, character_count: int = PEEK_CHARACTERS) -> str:
        """Return the next `character_count` characters, or fewer at the end of the input."""
        while sum(map(len, self._lookahead)) < character_count and (chunk := self._decode_chunk()):
            self._lookahead.append(chunk)
        return "".join(self._lookahead)[:character_count]

    def read_chunk(self) -> str:
        """Return the next piece of text, which is empty at the end of the input."""
        return self._lookahead.popleft() if self._lookahead else self._decode_chunk()

    def read_document(self) -> str:
        """Return the remaining text, under the size limit of one document."""
        chunks, byte_count = [], 0
        while chunk := self.read_chunk():
            byte_count += count_bytes(chunk)
            check_document_size(byte_count, self.source, None)
            chunks.append(chunk)
        return "".join(chunks)

    def iterate_lines(self) -> Iterator[str]:
        """Yield each line with its terminator (LF, CRLF or CR), under the size limit of one line."""
        parts: list[str] = []
        byte_count = line_count = 0
        while chunk := self.read_chunk():
            while chunk.endswith("\r") and self.peek_text(1) == "\n":
                chunk += self.read_chunk()
            lines = io.StringIO(chunk, newline="").readlines()
            remainder = "" if chunk.endswith(("\n", "\r")) else lines.pop()
            if lines:
                check_document_size(byte_count + count_bytes(lines[0]), self.source, line_count + 1, "line")
                lines[0] = "".join([*parts, lines[0]])
                parts, byte_count = [], 0
                line_count += len(lines)
                yield from lines
            parts.append(remainder)
            byte_count += count_bytes(remainder)
            check_document_size(byte_count, self.source, line_count + 1, "line")
        if byte_count:
            yield "".join(parts)

    def _decode_chunk(self) -> str:
        while True:
            data = self.read_bytes()
            try:
                text = self._decoder.decode(data, final=not data)
            except UnicodeError as error:
                raise self._build_decoding_error(error) from error
            if text and self._is_at_start:
                text, self._is_at_start = text.removeprefix("\ufeff"), False
            if text or not data:
                self._decoded_line_count += text.count("\n")
                return text

    def _build_decoding_error(self, error: UnicodeError) -> InputError:
        line = self._decoded_line_count + 1
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        remedy = "Give the file's encoding with --encoding, such as cp1252, utf-16 or shift_jis, or save it as UTF-8."
        return InputError(self.source, line, f"the text is not valid {self._encoding}. {remedy}")


def _create_decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # Unlike codecs.lookup, this rejects bytes-to-bytes codecs such as base64.
    except (LookupError, ValueError) as error:
        raise SidelightError(f"--encoding {encoding} is unknown. Use a name such as utf-8 or cp1252.") from error
    return codecs.getincrementaldecoder(encoding)()


def _open_binary(path: str | Path) -> io.BufferedReader:
    if Path(path).is_dir():
        raise InputError(str(path), None, "this is a directory. Give the path of a file.")
    try:
        return Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(str(path), None, f"cannot open the file: {error.strerror}. Check the path.") from error


@contextmanager
def open_text(path: str | Path, options: ReadOptions = ReadOptions()) -> Iterator[TextStream]:  # noqa: B008
    """Open a file, or standard input for `-`, as `options.encoding`. Gzip data is decompressed."""
    with ExitStack() as stack:
        is_standard_input = str(path) == "-"
        binary = sys.stdin.buffer if is_standard_input else stack.enter_context(_open_binary(path))
        assert isinstance(binary, io.BufferedIOBase)
        if hasattr(binary, "peek") and binary.peek(2).startswith(b"\x1f\x8b"):
            binary = stack.enter_context(gzip.GzipFile(fileobj=binary, mode="rb"))
        yield TextStream(binary, STANDARD_INPUT_NAME if is_standard_input else str(path), options.encoding)
