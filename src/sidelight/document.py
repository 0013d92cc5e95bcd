"""Frozen records that every package exchanges. Offsets are code points into `Document.text`, end exclusive."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

MAX_LABEL_COUNT = 1000

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled span. `score` is its probability and is None in gold data."""

    start: int
    end: int
    text: str
    label: str
    score: float | None = None
    kb_id: str | None = None


@dataclass(frozen=True, slots=True)
class Context:
    """Text that is appended to a sentence in the encoder's input, with the file and line that it came from."""

    text: str
    source: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Passage:
    """One searchable unit of a corpus."""

    text: str
    source: str
    line: int


@dataclass(frozen=True, slots=True)
class Sentence:
    """At least one word. `text` is the document's text from the first word's start to the last word's end."""

    text: str
    word_spans: tuple[Span, ...]
    contexts: tuple[Context, ...] = ()

    @property
    def start(self) -> int:
        return self.word_spans[0][0]

    @property
    def end(self) -> int:
        return self.word_spans[-1][1]

    @property
    def words(self) -> list[str]:
        offset = self.start
        return [self.text[start - offset : end - offset] for start, end in self.word_spans]


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its entities, which are sorted by `start` and do not overlap.

    Attributes:
        id: The identifier that the input gave, if any.
        sentences: Empty for raw text; set when the input was tokenised, and in a tagger's output.
        is_tokenised: Whether the input gave the word boundaries in `sentences`.
        fields: The input record's other fields, which pass through to the output.
        source: The path of the input file.
        line: The 1-based line of `source` on which the document starts.
    """

    text: str
    entities: tuple[Entity, ...] = ()
    id: str | None = None
    sentences: tuple[Sentence, ...] = ()
    is_tokenised: bool = False
    fields: Mapping[str, Any] = field(default_factory=dict, repr=False)
    source: str = field(default="<text>", compare=False)
    line: int | None = field(default=None, compare=False)
