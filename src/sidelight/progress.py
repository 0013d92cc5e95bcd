"""Progress events of long operations. The library emits them; the command line installs a display."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

AdvanceFunction = Callable[[float], None]
ProgressDisplay = Callable[[str, float | None], AbstractContextManager[AdvanceFunction]]


@contextmanager
def _discard_progress(description: str, total: float | None) -> Iterator[AdvanceFunction]:
    yield lambda amount: None


progress_display: ContextVar[ProgressDisplay] = ContextVar("progress_display", default=_discard_progress)


def track_progress(description: str, total: float | None = None) -> AbstractContextManager[AdvanceFunction]:
    """Return a context manager that yields a function, which adds its argument to the completed amount."""
    return progress_display.get()(description, total)
