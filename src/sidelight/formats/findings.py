"""Counts of what a reader or writer skipped, changed or found suspect."""

import logging
from collections import Counter
from dataclasses import dataclass

from sidelight.errors import format_location

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Finding:
    """One occurrence. `kind` is a plural description that is shared by all occurrences of the same cause."""

    kind: str
    source: str
    line: int | None
    detail: str


class FindingLog:
    """Counts findings by kind. It stores the first of each kind or, with `is_exhaustive`, all of them."""

    def __init__(self, is_exhaustive: bool = False) -> None:
        self.is_exhaustive = is_exhaustive
        self.counts: Counter[str] = Counter()
        self.findings: list[Finding] = []

    def add_finding(self, kind: str, source: str, line: int | None, detail: str = "") -> None:
        self.counts[kind] += 1
        if self.is_exhaustive or self.counts[kind] == 1:
            self.findings.append(Finding(kind, source, line, detail))

    def log_summary(self) -> None:
        """Log one warning for each kind, with its count and first location."""
        for kind, count in self.counts.items():
            first = next(finding for finding in self.findings if finding.kind == kind)
            detail = f": {first.detail}" if first.detail else ""
            logger.warning("%s: %d (first at %s%s)", kind, count, format_location(first.source, first.line), detail)


def quote_value(value: object, max_length: int = 60) -> str:
    """Return a representation of `value` that is short enough for a message."""
    text = repr(value[: max_length + 1] if isinstance(value, str) else value)
    return text if len(text) <= max_length else text[:max_length] + "…"
