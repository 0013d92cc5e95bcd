"""Errors that a user can correct. The command line prints them without a traceback and exits with status 2."""


class SidelightError(Exception):
    """A usage or input error. The message names the cause and the remedy."""


class InputError(SidelightError):
    """An error at a known position of an input file."""

    def __init__(self, source: str, line: int | None, message: str) -> None:
        super().__init__(f"{format_location(source, line)}: {message}")
        self.source = source
        self.line = line


def format_location(source: str, line: int | None) -> str:
    return source if line is None else f"{source}, line {line}"
