"""Rewritten forms of a mention, which may match a name that the mention itself does not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, permutations

MIN_SUBSTITUTION_CONCEPT_COUNT = 3
MAX_SUBSTITUTE_COUNT = 5
MAX_NAMES_PER_CONCEPT = 100
MAX_WORD_COUNT = 12

_CONJUNCTION = re.compile(r"\s*,?\s+(?:and\s?/\s?or|and|or)\s+")


def _iterate_gaps(key: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each replaceable word of `key`, after the sorted remaining words."""
    words = sorted(key.split())
    if 1 < len(words) <= MAX_WORD_COUNT:
        for index, word in enumerate(words):
            if len(word) > 2 and word.isalpha():
                yield (*words[:index], *words[index + 1 :]), word


def _find_word_pairs(keys: Iterable[str]) -> set[tuple[str, str]]:
    """Return the pairs of words that are the only difference between two keys."""
    words_by_remainder = defaultdict(set)
    for key in islice(keys, MAX_NAMES_PER_CONCEPT):
        for remainder, word in _iterate_gaps(key):
            words_by_remainder[remainder].add(word)
    return {pair for words in words_by_remainder.values() if len(words) > 1 for pair in permutations(words, 2)}


def learn_substitutes(keys_by_concept: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Map a word to those that replace it in the synonyms of several concepts, such as `tumor` to `neoplasm`.

    A pair is rejected if it more often turns a name into the name of another concept, as `breast` to `ovarian` does.
    """
    counts = Counter(pair for keys in keys_by_concept.values() if len(keys) > 1 for pair in _find_word_pairs(keys))
    pairs = sorted(
        (pair for pair, count in counts.items() if count >= MIN_SUBSTITUTION_CONCEPT_COUNT),
        key=lambda pair: (-counts[pair], pair),
    )
    concepts: dict[str, dict[tuple[str, ...], str]] = {word: {} for word, _ in pairs}
    for concept, keys in keys_by_concept.items():
        for key in keys:
            if not concepts.keys().isdisjoint(key.split()):
                for remainder, word in _iterate_gaps(key):
                    if word in concepts:
                        concepts[word][remainder] = concept
    substitutes: defaultdict[str, list[str]] = defaultdict(list)
    for word, substitute in pairs:
        left, right = concepts[word], concepts[substitute]
        conflict_count = sum(left[remainder] != right[remainder] for remainder in left.keys() & right.keys())
        if conflict_count < counts[word, substitute] and len(substitutes[word]) < MAX_SUBSTITUTE_COUNT:
            substitutes[word].append(substitute)
    return dict(substitutes)


def substitute_words(key: str, substitutes: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield `key` with one word replaced."""
    words = key.split()
    if len(words) <= MAX_WORD_COUNT:
        for index, word in enumerate(words):
            for substitute in substitutes.get(word, ()):
                yield " ".join([*words[:index], substitute, *words[index + 1 :]])


def split_coordination(mention: str) -> list[str]:
    """Split `skin, lung and colon cancer` into three mentions that share the last word. Otherwise return none."""
    parts = _CONJUNCTION.split(" ".join(mention.split()))
    if len(parts) != 2 or len(last_words := parts[1].split()) < 2:
        return []
    return [f"{modifier.strip()} {last_words[-1]}" for modifier in parts[0].split(",")] + [parts[1]]
