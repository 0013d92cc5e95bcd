"""Messages and progress on standard error."""

import io
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sidelight.progress import AdvanceFunction, progress_display
from sidelight.rendering.escaping import escape_control_characters

PROGRESS_LOG_INTERVAL_SECONDS = 30


def print_message(message: str) -> None:
    sys.stderr.write("\n".join(map(escape_control_characters, message.split("\n"))) + "\n")


def print_error(message: str) -> None:
    print_message(f"Error: {message}")


class _StandardErrorHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_message(("Warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


@contextmanager
def _show_progress_bar(description: str, total: float | None) -> Iterator[AdvanceFunction]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(file=sys.stderr)
    with Progress(console=console, transient=True, redirect_stdout=False, speed_estimate_period=300) as progress:
        task = progress.add_task(description, total=total)
        yield lambda amount: progress.advance(task, amount)


@contextmanager
def _log_progress(description: str, total: float | None) -> Iterator[AdvanceFunction]:
    start_time = time.monotonic()
    next_log_time = start_time + PROGRESS_LOG_INTERVAL_SECONDS / 3
    completed = 0.0

    def advance_progress(amount: float) -> None:
        nonlocal completed, next_log_time
        completed = min(completed + amount, total) if total else completed + amount
        now = time.monotonic()
        if now < next_log_time or not completed:
            return
        next_log_time = now + PROGRESS_LOG_INTERVAL_SECONDS
        if total:
            remaining = timedelta(seconds=round((now - start_time) * (total - completed) / completed))
            print_message(f"{description}: {completed / total:.0%}, {remaining} left")
        else:
            print_message(f"{description}: {completed:,.0f}")

    yield advance_progress


def install_console() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger = logging.getLogger("sidelight")
    logger.handlers = [_StandardErrorHandler()]
    logger.setLevel(logging.INFO)
    progress_display.set(_show_progress_bar if sys.stderr.isatty() else _log_progress)
