"""Division of a sentence and its contexts into the encoder's input sequences."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain

import numpy as np

from sidelight.encoder.tokenizer import SubwordTokenizer
from sidelight.features import flags
from sidelight.features.builder import SentenceFeatures
from sidelight.network.network import Window

_MARGIN_SHARE = 8


@dataclass(frozen=True)
class WindowBuilder:
    """A window has at most `max_length` subwords. Contexts get what the sentence leaves, up to `context_budget`.

    `first_case_flag` is None unless the network reads letter case from flags.
    """

    tokenizer: SubwordTokenizer
    max_length: int
    context_budget: int | None
    has_context_flags: bool
    first_case_flag: int | None = None
    pools_mentions: bool = False

    @property
    def capacity(self) -> int:
        return self.max_length - len(self.tokenizer.prefix_ids) - len(self.tokenizer.suffix_ids)

    def build_windows(self, features: SentenceFeatures) -> list[Window]:
        """Return windows that together tag each word exactly once, in order."""
        lengths = list(map(len, features.text.subword_ids))
        if restored_text := features.restored_text:
            lengths = list(map(max, lengths, map(len, restored_text.subword_ids)))
        windows = []
        for ranges in _split_word_ranges([min(length, self.capacity) for length in lengths], self.capacity):
            window = self._build_window(features, *ranges)
            if restored_text:
                second_view = self._build_window(replace(features.remove_corpus(), text=restored_text), *ranges)
                window = replace(window, second_view=second_view)
            windows.append(window)
        return windows

    def _select_context_words(self, features: SentenceFeatures, budget: int) -> list[tuple[str, Sequence[int]]]:
        """Return the words of the contexts that fit `budget`. A separator follows each context, as an empty word."""
        separator = self.tokenizer.suffix_ids
        words: list[tuple[str, Sequence[int]]] = []
        for context in features.contexts:
            ends = list(accumulate(map(len, context.subword_ids)))
            if word_count := bisect_right(ends, budget - len(separator)):
                words += [*zip(context.words[:word_count], context.subword_ids, strict=False), ("", separator)]
                budget -= ends[word_count - 1] + len(separator)
        return words

    def _build_window(self, features: SentenceFeatures, read_range: slice, tagged_range: slice) -> Window:
        capacity = self.capacity
        sentence_ids = [ids[:capacity] for ids in features.text.subword_ids[read_range]]
        free_count = capacity - sum(map(len, sentence_ids))
        context = self._select_context_words(features, min(free_count, self.context_budget or free_count))
        pieces = [self.tokenizer.prefix_ids, *sentence_ids, self.tokenizer.suffix_ids, *(ids for _, ids in context)]
        lengths = np.array([len(piece) for piece in pieces])
        piece_flags = np.zeros((len(pieces), flags.COLUMN_COUNT), np.int16)
        piece_flags[1 : 1 + len(sentence_ids)] = features.flags[read_range]
        words, context_words = features.text.words[read_range], [word for word, _ in context]
        if context and self.has_context_flags:
            piece_flags[1:, flags.CONTEXT_COLUMN] = _compute_context_flags(words, context_words)
        if self.first_case_flag is not None:
            all_words = [*words, "", *context_words]
            piece_flags[1:, flags.CASE_COLUMN] = flags.compute_case_flags(all_words, self.first_case_flag)
        first_piece = 1 + tagged_range.start - read_range.start
        starts = np.cumsum(lengths) - lengths
        word_positions = starts[first_piece : first_piece + tagged_range.stop - tagged_range.start]
        subword_ids = np.fromiter(chain.from_iterable(pieces), np.int32)
        mentions = []
        if context and self.pools_mentions:
            context_starts = starts[len(pieces) - len(context) :].tolist()
            mentions = _find_mentions(features.text.words[tagged_range], context_words, context_starts)
        return Window(subword_ids, piece_flags.repeat(lengths, axis=0), word_positions, mentions)


def _find_mentions(words: list[str], context_words: list[str], context_starts: list[int]) -> list[tuple[int, int]]:
    """Pair the index of each of `words` with the first subword of each context word that differs at most in case."""
    starts_by_key = defaultdict(list)
    for word, start in zip(context_words, context_starts, strict=True):
        if word[:1].isalnum():
            starts_by_key[word.casefold()].append(start)
    return [(index, start) for index, word in enumerate(words) for start in starts_by_key.get(word.casefold(), ())]


def _compute_context_flags(sentence_words: list[str], context_words: list[str]) -> list[int]:
    """Return the flags of the sentence's words, the separator and the context's words. They mark shared words."""
    sentence_keys, context_keys = ([word.casefold() for word in words] for words in (sentence_words, context_words))
    shared_keys = {key for key in set(sentence_keys).intersection(context_keys) if key[0].isalnum()}
    return [
        *(flags.SHARED_SENTENCE_FLAG if key in shared_keys else 0 for key in sentence_keys),
        0,
        *(flags.SHARED_CONTEXT_FLAG if key in shared_keys else flags.CONTEXT_FLAG for key in context_keys),
    ]


def _split_word_ranges(lengths: list[int], capacity: int) -> Iterator[tuple[slice, slice]]:
    """Yield the words that each window reads and the words that it tags. It reads a margin on both sides of those."""
    offsets = [0, *accumulate(lengths)]
    margin = capacity // _MARGIN_SHARE
    first_tagged = 0
    while first_tagged < len(lengths):
        first_read = bisect_left(offsets, max(offsets[first_tagged] - margin, offsets[first_tagged + 1] - capacity))
        end_read = bisect_right(offsets, offsets[first_read] + capacity) - 1
        end_tagged = end_read if end_read == len(lengths) else bisect_right(offsets, offsets[end_read] - margin) - 1
        end_tagged = max(end_tagged, first_tagged + 1)
        yield slice(first_read, end_read), slice(first_tagged, end_tagged)
        first_tagged = end_tagged
