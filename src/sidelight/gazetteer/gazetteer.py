"""An immutable list of entity names, and its stored form."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

from sidelight.artifacts.atomic_file import replace_atomically
from sidelight.errors import InputError, SidelightError
from sidelight.gazetteer.entries import MAX_ENTRY_COUNT, MODES_BY_PRIORITY, GazetteerEntry, GazetteerMatch
from sidelight.gazetteer.matching import Matcher

FILE_NAME = "gazetteer.json"
FORMAT_VERSION = 1


class Gazetteer:
    """Distinct entries in their original order. The search structure is built on first use."""

    def __init__(self, entries: Iterable[GazetteerEntry] = ()) -> None:
        self.entries: tuple[GazetteerEntry, ...] = tuple(dict.fromkeys(entries))
        if len(self.entries) > MAX_ENTRY_COUNT:
            raise SidelightError(
                f"The gazetteers hold {len(self.entries):,} names together; the limit is {MAX_ENTRY_COUNT:,}. "
                "Use fewer or shorter lists."
            )

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The distinct labels of the entries, sorted."""
        return tuple(sorted({entry.label for entry in self.entries if entry.label}))

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.entries)

    def find_matches(self, words: Sequence[str]) -> list[GazetteerMatch]:
        """Return leftmost-longest matches that do not overlap, in text order.

        Forced and blocked matches are selected first, so an evidence match never hides one.
        """
        return self._matcher.find_matches(words)

    def find_entries(self, name: str) -> list[GazetteerEntry]:
        """Return the entries that match the whole of `name`. All have the same mode, as in `GazetteerMatch`."""
        return self._matcher.find_entries(name)

    def merge(self, other: "Gazetteer") -> "Gazetteer":
        """Return a gazetteer with these entries followed by those of `other`."""
        if not self.entries or not other.entries:
            return self if self.entries else other
        return Gazetteer(self.entries + other.entries)

    def save(self, directory: str | Path) -> None:
        """Write `gazetteer.json`, whose `entries` are [name, label, identifier, mode] arrays."""
        Path(directory).mkdir(parents=True, exist_ok=True)
        with replace_atomically(Path(directory) / FILE_NAME) as path:
            path.write_text(json.dumps({"format_version": FORMAT_VERSION, "entries": self.entries}), encoding="utf-8")

    @classmethod
    def load(cls, directory: str | Path) -> "Gazetteer":
        """Read what `save` wrote. Raise InputError if the file is missing, damaged or of a newer format."""
        path = Path(directory) / FILE_NAME
        try:
            content = json.loads(path.read_bytes())
            if content["format_version"] > FORMAT_VERSION:
                message = f"format version {content['format_version']} is newer than {FORMAT_VERSION}"
                raise InputError(str(path), None, f"{message}. Upgrade Sidelight.")
            return cls(map(_parse_entry, content["entries"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
            message = f"the stored gazetteer is missing or damaged ({error}). Copy the model again, or retrain it."
            raise InputError(str(path), None, message) from error


def _parse_entry(row: list) -> GazetteerEntry:
    name, label, identifier, mode = row
    is_text = isinstance(name, str) and isinstance(label or "", str) and isinstance(identifier or "", str)
    if not is_text or mode not in MODES_BY_PRIORITY:
        raise ValueError(f"invalid entry {row!r:.80}")
    return GazetteerEntry(name, label, identifier, mode)
