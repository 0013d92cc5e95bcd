"""Training examples, and their order in each epoch."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched

import numpy as np

from sidelight.document import Document, Entity, Sentence
from sidelight.features.builder import SentenceFeatures
from sidelight.features.spans import find_word_range, iterate_labelled_sentences
from sidelight.inference.model import Model
from sidelight.network.tag_set import TagSet, WordSpan

_MAX_EXAMPLE_WORDS = 1000
_BUCKET_BATCHES = 8


@dataclass(frozen=True, slots=True)
class Example:
    """One training sentence.

    Attributes:
        tags: [word]
        is_unannotated: [tag], the tags that a word with the tag O may also have.
        sampling_rate: The share of the epochs that include this example.
        teacher_emissions: [word, tag], which replace `tags` as the target in distillation.
    """

    features: SentenceFeatures
    tags: np.ndarray
    is_unannotated: np.ndarray
    sampling_rate: float = 1.0
    teacher_emissions: np.ndarray | None = None


def build_examples(documents: Sequence[Document], model: Model) -> list[Example]:
    """Return an example for each sentence of `documents`, whose entities must lie on word boundaries."""
    examples, is_unannotated = [], np.zeros(len(model.tag_set.tags), bool)
    for document in documents:
        pieces = (piece for pair in iterate_labelled_sentences(document) for piece in _split_long_sentence(*pair))
        for sentence, entities in iterate_labelled_sentences(replace(document, sentences=tuple(pieces))):
            boundaries = [offset for entity in entities for offset in (entity.start, entity.end)]
            features = model.feature_builder.build_features(sentence, boundaries)
            word_spans = features.text.spans
            spans = [
                WordSpan(*find_word_range(word_spans, entity.start, entity.end), entity.label) for entity in entities
            ]
            if word_spans:
                examples.append(Example(features, model.tag_set.encode_spans(spans, len(word_spans)), is_unannotated))
    return examples


def _split_long_sentence(sentence: Sentence, entities: Sequence[Entity]) -> Iterator[Sentence]:
    """Split between entities, which bounds the memory of one backward pass."""
    spans = sentence.word_spans
    is_inside = np.zeros(len(spans) + 1, bool)
    for entity in entities:
        first, end = find_word_range(spans, entity.start, entity.end)
        is_inside[first + 1 : end] = True
    first = 0
    while first < len(spans):
        end = min(first + _MAX_EXAMPLE_WORDS, len(spans))
        end += int(is_inside[end:].argmin())
        text = sentence.text[spans[first][0] - sentence.start : spans[end - 1][1] - sentence.start]
        yield Sentence(text, spans[first:end], sentence.contexts)
        first = end


def reduce_entity_free_examples(examples: Sequence[Example], tag_set: TagSet, share: float | None) -> list[Example]:
    """Multiply the sampling rate of each example without an entity by `share`."""
    return [
        replace(item, sampling_rate=(share or 1) * item.sampling_rate) if tag_set.is_outside[item.tags].all() else item
        for item in examples
    ]


def select_epoch_examples(examples: Sequence[Example], epoch: int, seed: int) -> list[Example]:
    """Return the same number of examples for every `epoch`. Those with one sampling rate are taken in rotation."""
    indices_by_rate = defaultdict(list)
    for index, example in enumerate(examples):
        indices_by_rate[example.sampling_rate].append(index)
    selected_indices: list[int] = []
    for rate, indices in indices_by_rate.items():
        count = math.ceil(rate * len(indices))
        selected_indices += np.roll(np.random.default_rng([seed, 2]).permutation(indices), -epoch * count)[
            :count
        ].tolist()
    return [examples[index] for index in sorted(selected_indices)]


def shuffle_into_batches(
    examples: Sequence[Example], batch_size: int, generator: np.random.Generator
) -> list[list[Example]]:
    """Return batches in random order. Examples are sorted by length inside buckets of a few batches."""
    batches: list[list[Example]] = []
    for bucket in batched(generator.permutation(len(examples)).tolist(), batch_size * _BUCKET_BATCHES):
        ordered = sorted((examples[index] for index in bucket), key=lambda example: len(example.tags))
        batches += map(list, batched(ordered, batch_size))
    return [batches[index] for index in generator.permutation(len(batches))]
