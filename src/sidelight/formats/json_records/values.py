"""Streaming of JSON values: JSON Lines, the elements of a top-level array, or concatenated objects."""

import json
import re
from collections.abc import Iterator
from typing import Any

from sidelight.errors import InputError
from sidelight.formats.streams import MAX_DOCUMENT_BYTES, TextStream, check_document_size, count_bytes

_WHITESPACE = re.compile(r"[ \t\r\n\ufeff\x1a]*")
_TEXT_PAIR_START = re.compile(r'\[\s*"')
_MAX_TOKEN_LENGTH = 16  # A syntax error this close to the buffer's end may be a literal or escape that was cut.


def iterate_json_values(stream: TextStream) -> Iterator[tuple[int, Any]]:
    """Yield each record with the line on which it starts."""
    scanner = _Scanner(stream)
    while character := scanner.peek_character():
        if character == "[" and not scanner.is_at(_TEXT_PAIR_START):
            yield from _iterate_elements(scanner)
        else:
            yield scanner.line, scanner.read_value()


def _iterate_elements(scanner: "_Scanner") -> Iterator[tuple[int, Any]]:
    scanner.skip_character()
    while (character := scanner.peek_character()) != "]":
        if not character:
            raise scanner.build_error("the file ends before the array's closing ]")
        yield scanner.line, scanner.read_value()
        if (character := scanner.peek_character()) == ",":
            scanner.skip_character()
        elif character not in ("]", ""):
            raise scanner.build_error("expected , or ] after an element")
    scanner.skip_character()


class _Scanner:
    """A buffer over the stream that holds at least one whole value. `line` is the line at its position."""

    def __init__(self, stream: TextStream) -> None:
        self._stream = stream
        self._decoder = json.JSONDecoder()
        self._buffer = ""
        self._position = 0
        self.line = 1

    def peek_character(self) -> str:
        """Skip whitespace and return the next character, which is empty at the end of the input."""
        skipped_count = 0
        while True:
            match = _WHITESPACE.match(self._buffer, self._position)
            assert match
            skipped_count += match.end() - self._position
            check_document_size(skipped_count, self._stream.source, self.line, "line")
            self._advance_position(match.end())
            if self._position < len(self._buffer) or not self._extend_buffer():
                return self._buffer[self._position : self._position + 1]

    def is_at(self, pattern: re.Pattern[str]) -> bool:
        return (
            pattern.match(self._buffer[self._position : self._position + 64] + self._stream.peek_text(64)) is not None
        )

    def skip_character(self) -> None:
        self._position += 1

    def read_value(self) -> Any:
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - _MAX_TOKEN_LENGTH
                cause = f"{error.msg.removesuffix(' at')} at character {error.pos - self._position + 1} of the record"
                if not (is_cut and self._extend_buffer()):
                    raise self.build_error(cause) from error
            except (RecursionError, ValueError) as error:
                raise self.build_error("a value is nested too deeply, or a number is too long") from error
            else:
                check_document_size(end - self._position, self._stream.source, self.line)
                self._advance_position(end)
                return value

    def build_error(self, cause: str) -> InputError:
        return InputError(self._stream.source, self.line, f"invalid JSON ({cause}). Correct it or export it again.")

    def _advance_position(self, end: int) -> None:
        self.line += self._buffer.count("\n", self._position, end)
        self._position = end

    def _extend_buffer(self) -> bool:
        """Double the unread text, so that parsing a long value again and again takes linear time in total."""
        chunks = [self._buffer[self._position :]]
        byte_count = count_bytes(chunks[0])
        check_document_size(byte_count, self._stream.source, self.line)
        target_count = min(2 * byte_count, MAX_DOCUMENT_BYTES)
        while byte_count <= target_count and (chunk := self._stream.read_chunk()):
            chunks.append(chunk)
            byte_count += count_bytes(chunk)
        self._buffer, self._position = "".join(chunks), 0
        return len(chunks) > 1
