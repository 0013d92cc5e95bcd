"""Leftmost-longest search for names in a sentence."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from sidelight.gazetteer.entries import MODES_BY_PRIORITY, GazetteerEntry, GazetteerMatch
from sidelight.gazetteer.normalisation import (
    NormalisedWord,
    compute_cased_key,
    compute_folded_key,
    get_separator,
    is_abbreviation,
    join_cased,
    normalise_word,
)

MIN_CAPITALISED_ABBREVIATION_LETTERS = 4


def _is_capitalised_form(text_key: str, abbreviation_key: str) -> bool:
    """Return whether the text is `Nato` for `NATO`, or `Smith` for `SMITH`. `All` for `ALL` is too short."""
    letter_count = sum(map(str.isalpha, abbreviation_key))
    return letter_count >= MIN_CAPITALISED_ABBREVIATION_LETTERS and text_key == abbreviation_key.title()


def _select_entries(entries: Iterable[GazetteerEntry], text_key: str) -> tuple[list[GazetteerEntry], bool]:
    """Apply the case and mode rules to entries with one folded key. Also return whether the first has exact case."""
    exact_entries, other_entries = [], []
    for entry in entries:
        entry_key = compute_cased_key(entry.name)
        if entry_key == text_key:
            exact_entries.append(entry)
        elif not is_abbreviation(entry_key) or _is_capitalised_form(text_key, entry_key):
            other_entries.append(entry)
    if exact_entries and is_abbreviation(text_key):
        other_entries = [entry for entry in other_entries if not entry.name.islower()]
    candidates = exact_entries + other_entries
    mode = min((entry.mode for entry in candidates), key=MODES_BY_PRIORITY.index, default=None)
    return [entry for entry in candidates if entry.mode == mode], any(entry.mode == mode for entry in exact_entries)


class Matcher:
    """Entries sorted by folded key. A binary search tells whether a run of words is the prefix of a name."""

    def __init__(self, entries: Sequence[GazetteerEntry]) -> None:
        keys = [compute_folded_key(entry.name) for entry in entries]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        self._keys = [keys[index] for index in order]
        self._entries = [entries[index] for index in order]

    def find_matches(self, words: Sequence[str]) -> list[GazetteerMatch]:
        """Select forced and blocked matches first, then evidence matches among the remaining words."""
        if not self._keys:
            return []
        normalised_words = list(map(normalise_word, words))
        candidates = [match for start in range(len(words)) for match in self._find_from(normalised_words, start)]
        candidates.sort(key=lambda match: (match.mode == "evidence", match.start, -match.end))
        is_covered = bytearray(len(words))
        matches = []
        for match in candidates:
            if not any(is_covered[match.start : match.end]):
                is_covered[match.start : match.end] = b"\1" * (match.end - match.start)
                matches.append(match)
        return sorted(matches, key=lambda match: match.start)

    def find_entries(self, name: str) -> list[GazetteerEntry]:
        key = compute_folded_key(name)
        return _select_entries(self._iterate_entries(key, bisect_left(self._keys, key)), compute_cased_key(name))[0]

    def _iterate_entries(self, key: str, index: int) -> Iterator[GazetteerEntry]:
        while index < len(self._keys) and self._keys[index] == key:
            yield self._entries[index]
            index += 1

    def _find_from(self, words: Sequence[NormalisedWord], start: int) -> Iterator[GazetteerMatch]:
        """Yield every match whose first word is `words[start]`."""
        if not words[start].folded:
            return
        keys, key, index, previous_class = self._keys, "", 0, 0
        for position in range(start, len(words)):
            word = words[position]
            if not word.folded:
                continue
            key += get_separator(previous_class, word) + word.folded
            previous_class = word.last_class
            index = bisect_left(keys, key, index)
            if index == len(keys) or not keys[index].startswith(key):
                return
            if keys[index] == key:
                text_key = join_cased(words[start : position + 1])
                entries, is_exact_case = _select_entries(self._iterate_entries(key, index), text_key)
                if entries:
                    labels = tuple(dict.fromkeys(entry.label for entry in entries if entry.label))
                    yield GazetteerMatch(start, position + 1, labels, entries[0].mode, is_exact_case)
