"""Alignment of words with subwords.

A word of a script with spaces is encoded alone, so raw and tokenised text give the same subwords. A run of text
without spaces is encoded whole, as in pretraining, and characters that share a subword become one tagged word.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from sidelight.document import Sentence, Span
from sidelight.encoder.tokenizer import SubwordTokenizer
from sidelight.segmentation import Segmenter, is_unspaced
from sidelight.word_cache import cache_short_words

MAX_WORD_SUBWORDS = 64
_MAX_WORD_CHARACTERS = 1000
_MAX_RUN_WORDS = 256
# Multilingual vocabularies join a name to a Japanese particle or a bracket ("日本の"), which would hide its boundary.
_LIKELY_BOUNDARY = regex.compile(
    r"(?<=\P{Hiragana}い?)(?=[のはをにでがともへやか])|(?<=[のはをにでがともへや])(?=\P{Hiragana})"
    r"|(?<=[\p{Ps}\p{Pe}])|(?=[\p{Ps}\p{Pe}])"
)

_AlignedWord = tuple[Span, Sequence[int]]


@dataclass(frozen=True, slots=True)
class AlignedText:
    """The words that are tagged, their spans in the document, and the subword ids (at least one) of each."""

    words: list[str]
    spans: list[Span]
    subword_ids: list[Sequence[int]]


class WordAligner:
    def __init__(self, tokenizer: SubwordTokenizer) -> None:
        self.tokenizer = tokenizer
        self.encode_word = cache_short_words(self._encode_uncached_word)

    def _encode_uncached_word(self, word: str) -> Sequence[int]:
        return tuple(self.tokenizer.encode_texts([word[:_MAX_WORD_CHARACTERS]])[0][:MAX_WORD_SUBWORDS])

    def align_sentence(self, sentence: Sentence, boundaries: Collection[int] = ()) -> AlignedText:
        """Return the sentence's words and subwords. No subword crosses an offset in `boundaries`.

        A word without subwords, such as a zero-width space, is not tagged unless it starts at one of `boundaries`.
        """
        text, offset = sentence.text, sentence.start
        spans = [(start - offset, end - offset) for start, end in sentence.word_spans]
        relative_boundaries = {boundary - offset for boundary in boundaries}
        aligned: list[_AlignedWord] = []
        if text.isascii() or not any(map(is_unspaced, set(text))):
            aligned = [((start, end), self.encode_word(text[start:end])) for start, end in spans]
        else:
            for run in _group_adjacent_spans(_split_unspaced_words(text, spans)):
                aligned += self._align_run(text, run, relative_boundaries)
        aligned = [(span, ids) for span, ids in aligned if ids or span[0] in relative_boundaries]
        return AlignedText(
            [text[start:end] for (start, end), _ in aligned],
            [(start + offset, end + offset) for (start, end), _ in aligned],
            [ids or (self.tokenizer.unknown_id or 0,) for _, ids in aligned],
        )

    def _align_run(self, text: str, run: list[Span], boundaries: set[int]) -> list[_AlignedWord]:
        run_start = run[0][0]
        run_text = text[run_start : run[-1][1]]
        if not any(map(is_unspaced, run_text)) or len(run_text) > _MAX_WORD_CHARACTERS:
            return [((start, end), self.encode_word(text[start:end])) for start, end in run]
        word_starts = [start - run_start for start, _ in run]
        required_splits = {start for start in word_starts[1:] if start + run_start in boundaries}
        splits = {match.start() for match in _LIKELY_BOUNDARY.finditer(run_text)}.intersection(word_starts[1:])
        while True:
            ids_by_word: dict[int, list[int]] = {0: []}
            for subword_id, start in self._encode_with_splits(run_text, sorted(splits)):
                ids_by_word.setdefault(bisect_right(word_starts, start) - 1, []).append(subword_id)
            missing_splits = required_splits - splits - {word_starts[index] for index in ids_by_word}
            if not missing_splits:
                break
            splits |= missing_splits
        for start in required_splits:  # The tokenizer may have removed the character at a boundary.
            ids_by_word.setdefault(bisect_left(word_starts, start), [])
        return [
            ((run[first][0], run[end - 1][1]), ids_by_word[first][:MAX_WORD_SUBWORDS])
            for first, end in pairwise([*sorted(ids_by_word), len(run)])
        ]

    def _encode_with_splits(self, text: str, splits: list[int]) -> Iterator[tuple[int, int]]:
        """Yield each subword id with its offset. A separator is encoded at each of `splits`, and then removed."""
        pieces = [text[start:end] for start, end in pairwise([0, *splits, len(text)])]
        separator_offsets = [split + index for index, split in enumerate(splits)]
        for subword_id, start in zip(*self.tokenizer.encode_with_offsets("|".join(pieces)), strict=True):
            separator_count = bisect_left(separator_offsets, start)
            if separator_offsets[separator_count : separator_count + 1] != [start]:
                yield subword_id, start - separator_count


def _split_unspaced_words(text: str, spans: list[Span]) -> Iterator[Span]:
    """Split the given words of a tokenised Japanese or Chinese file as raw text is split."""
    segmenter = Segmenter()
    for start, end in spans:
        if end - start > 1 and any(map(is_unspaced, text[start:end])):
            yield from ((start + left, start + right) for left, right in segmenter.split_words(text[start:end]))
        else:
            yield start, end


def _group_adjacent_spans(spans: Iterator[Span]) -> Iterator[list[Span]]:
    run: list[Span] = []
    for span in spans:
        if run and (run[-1][1] != span[0] or len(run) == _MAX_RUN_WORDS):
            yield run
            run = []
        run.append(span)
    if run:
        yield run
