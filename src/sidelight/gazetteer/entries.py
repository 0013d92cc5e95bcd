"""The records of a gazetteer."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

GazetteerMode = Literal["evidence", "forced", "blocked"]

MODES_BY_PRIORITY: tuple[GazetteerMode, ...] = ("blocked", "forced", "evidence")
MAX_ENTRY_COUNT = 5_000_000
MAX_NAME_LENGTH = 1_000


class GazetteerEntry(NamedTuple):
    """A name. `identifier` may list several identifiers of one concept, separated by `|`."""

    name: str
    label: str | None = None
    identifier: str | None = None
    mode: GazetteerMode = "evidence"


@dataclass(frozen=True, slots=True)
class GazetteerMatch:
    """A name in a sentence.

    Attributes:
        start: The index of the first word.
        end: The index after the last word.
        labels: The distinct labels of the matching entries in `mode`: exact-case entries first, then in file order.
        mode: The highest-priority mode among the matching entries: blocked, then forced, then evidence.
        is_exact_case: Whether one of those entries also has the letter case of the text.
    """

    start: int
    end: int
    labels: tuple[str, ...]
    mode: GazetteerMode
    is_exact_case: bool
