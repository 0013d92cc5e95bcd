"""The names that have identifiers, from a gazetteer and a training set, grouped by linking key."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from sidelight.gazetteer.entries import GazetteerEntry
from sidelight.gazetteer.normalisation import is_abbreviation, normalise_word
from sidelight.gazetteer.training_links import TrainingLink
from sidelight.gazetteer.variants import learn_substitutes
from sidelight.segmentation import split_terms

if TYPE_CHECKING:
    from sidelight.gazetteer.similarity import TrigramIndex

_POSSESSIVE = re.compile(r"\s?'\s?s\b")
_NUMBER = re.compile(r"\d+")


class LinkCandidate(NamedTuple):
    """One name of one concept. `mention_count` is 0 for a gazetteer entry."""

    name: str
    label: str | None
    kb_id: str
    mention_count: int = 0
    is_forced: bool = False
    is_primary_name: bool = False


def compute_link_key(name: str) -> str:
    """Return the terms of `name` without punctuation or possessives, case-folded unless it is an abbreviation."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", " ".join(normalise_word(word).cased for word in name.split()))
    text = _NUMBER.sub(r" \g<0> ", _POSSESSIVE.sub("", name))
    key = " ".join([term for term in split_terms(text) if term[0].isalnum()]) or "".join(name.split())
    return key if is_abbreviation(key) else key.casefold()


class LinkTable:
    """Candidates by key, and a trigram index over the keys that is built on first use."""

    def __init__(self, entries: Iterable[GazetteerEntry], training_links: Sequence[TrainingLink]) -> None:
        self.identifier_counts: Counter[str] = Counter()
        self._candidates: defaultdict[str, list[LinkCandidate]] = defaultdict(list)
        for link in training_links:
            self.identifier_counts[link["kb_id"]] += link["count"]
            self._add_candidate(LinkCandidate(link["text"], link["label"], link["kb_id"], link["count"]))
        self._add_entries(entries)

    def _add_candidate(self, candidate: LinkCandidate) -> None:
        self._candidates[compute_link_key(candidate.name)].append(candidate)

    def _add_entries(self, entries: Iterable[GazetteerEntry]) -> None:
        # The training set may write the gazetteer's 253800 as OMIM:253800.
        spellings = {kb_id.partition(":")[2]: kb_id for kb_id in self.identifier_counts if ":" in kb_id}
        kb_ids: dict[str, str] = {}
        for name, label, identifier, mode in entries:
            if not identifier or mode == "blocked":
                continue
            is_primary_name = identifier not in kb_ids
            if is_primary_name:
                alternatives = [spellings.get(part, part) for part in map(str.strip, identifier.split("|")) if part]
                kb_ids[identifier] = max(alternatives, key=self.identifier_counts.__getitem__, default=identifier)
            self._add_candidate(LinkCandidate(name, label, kb_ids[identifier], 0, mode == "forced", is_primary_name))

    @property
    def is_empty(self) -> bool:
        return not self._candidates

    @cached_property
    def substitutes(self) -> dict[str, list[str]]:
        """Words that are interchangeable in these names."""
        keys_by_concept = defaultdict(list)
        for key, candidates in self._candidates.items():
            for kb_id in dict.fromkeys(candidate.kb_id for candidate in candidates):
                keys_by_concept[kb_id].append(key)
        return learn_substitutes(keys_by_concept)

    def find_exact(self, key: str) -> list[LinkCandidate]:
        """Return the candidates with `key`. An abbreviation that has none falls back to the names in other case."""
        return self._candidates.get(key) or self._candidates.get(key.casefold(), [])

    @cached_property
    def _keys(self) -> list[str]:
        return list(self._candidates)

    @cached_property
    def _index(self) -> "TrigramIndex":
        from sidelight.gazetteer.similarity import TrigramIndex  # Defers the import of scipy.

        return TrigramIndex([key.casefold() for key in self._keys])

    def find_similar(self, key: str, count: int) -> list[tuple[str, float]]:
        """Return up to `count` keys with their similarity to `key`, best first."""
        return [
            (self._keys[index], similarity) for index, similarity in self._index.find_nearest(key.casefold(), count)
        ]
