"""Default encoders by script, and rejection of an encoder whose vocabulary does not cover the text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import regex

from sidelight.document import Sentence
from sidelight.encoder.alignment import WordAligner
from sidelight.errors import SidelightError

MAX_UNKNOWN_SHARE = 0.1
_MAX_NON_ASCII_SHARE = 0.01
_SAMPLE_SIZE = 1000
_LETTER = regex.compile(r"\p{L}")

Item = TypeVar("Item")


@dataclass(frozen=True)
class DefaultEncoders:
    tagging: str
    retrieval: str

    @property
    def student(self) -> str:
        return self.retrieval


ENGLISH_ENCODERS = DefaultEncoders("distilbert/distilroberta-base", "sentence-transformers/all-MiniLM-L6-v2")
MULTILINGUAL_ENCODERS = DefaultEncoders(
    "FacebookAI/xlm-roberta-base", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)


def sample_evenly(items: Sequence[Item]) -> Sequence[Item]:
    return items[:: max(1, len(items) // _SAMPLE_SIZE)]


def select_default_encoders(texts: Sequence[str]) -> DefaultEncoders:
    """English text has almost no letters outside ASCII; other scripts and most other Latin-script languages do."""
    letters = _LETTER.findall("".join(sample_evenly(texts)))
    non_ascii_count = sum(not letter.isascii() for letter in letters)
    return MULTILINGUAL_ENCODERS if non_ascii_count > _MAX_NON_ASCII_SHARE * len(letters) else ENGLISH_ENCODERS


def check_vocabulary(name: str, aligner: WordAligner, sentences: Sequence[Sentence]) -> None:
    """Raise if more than `MAX_UNKNOWN_SHARE` of the letters are in words that have an unknown subword."""
    letter_count = unknown_count = 0
    for text in map(aligner.align_sentence, sample_evenly(sentences)):
        for word, ids in zip(text.words, text.subword_ids, strict=True):
            word_letter_count = sum(map(str.isalpha, word))
            letter_count += word_letter_count
            unknown_count += word_letter_count * (aligner.tokenizer.unknown_id in ids)
    if unknown_count > MAX_UNKNOWN_SHARE * letter_count:
        raise SidelightError(
            f"The encoder {name} turns {unknown_count / letter_count:.0%} of the text into unknown tokens. "
            f"Choose one for this script, such as {MULTILINGUAL_ENCODERS.tagging}."
        )
