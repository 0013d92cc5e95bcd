"""Additional training sentences, in which gazetteer names replace the gold mentions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sidelight.document import Document, Entity, Sentence
from sidelight.features.spans import iterate_labelled_sentences
from sidelight.gazetteer import Gazetteer
from sidelight.inference.model import Model
from sidelight.training.examples import Example, build_examples

_MIN_MATCH_COUNT, _MIN_MATCH_PRECISION = 5, 0.6
_MAX_NAME_WORDS = 4
_MAX_ABBREVIATION_LENGTH = 5
_SUBSTITUTION_PROBABILITY = 0.7
# Every substituted name is a match, so without dropout the network would read the flags and ignore the name.
_GAZETTEER_DROPOUT = 0.7

_LabelledSentence = tuple[Sentence, Sequence[Entity]]


def group_names_by_label(sentences: Sequence[_LabelledSentence], gazetteer: Gazetteer) -> dict[str, list[str]]:
    """Return the names for each gold label. A gazetteer label, or its absence, stands for the gold label that most of
    its matches in `sentences` have. Where there is none, its names are left out.
    """
    counts: defaultdict[str | None, Counter[str | None]] = defaultdict(Counter)
    for sentence, entities in sentences:
        for match in gazetteer.find_matches(sentence.words):
            offset = sentence.word_spans[match.start][0]
            gold_label = next((entity.label for entity in entities if entity.start <= offset < entity.end), None)
            for label in () if match.mode == "blocked" else match.labels or (None,):
                counts[label][gold_label] += 1
    gold_labels = {
        label: gold_label
        for label, label_counts in counts.items()
        for gold_label, count in label_counts.items()
        if gold_label and count >= max(_MIN_MATCH_COUNT, _MIN_MATCH_PRECISION * label_counts.total())
    }
    names = defaultdict(list)
    for entry in gazetteer.entries:
        is_natural = "," not in entry.name and len(entry.name.split()) <= _MAX_NAME_WORDS  # Not "Cancer, Breast".
        if is_natural and entry.mode != "blocked" and entry.label in gold_labels:
            names[gold_labels[entry.label]].append(entry.name)
    return names


def copy_letter_case(name: str, mention: str) -> str:
    """Write `name` in the letter case of `mention`. Abbreviations in it stay as they are."""
    words = [
        word if word.isupper() and len(word) <= _MAX_ABBREVIATION_LENGTH else word.lower() for word in name.split()
    ]
    capitalized_count = len(words) if mention.istitle() else int(mention[0].isupper())
    return " ".join([word[0].upper() + word[1:] for word in words[:capitalized_count]] + words[capitalized_count:])


def _substitute_names(
    sentence: Sentence, entities: Sequence[Entity], names: dict[str, list[str]], generator: np.random.Generator
) -> Document:
    text, cursor, new_entities = "", 0, []
    for entity in entities:
        text += sentence.text[cursor : entity.start - sentence.start]
        name, choices = entity.text, names.get(entity.label)
        if choices and not name.isupper() and generator.random() < _SUBSTITUTION_PROBABILITY:
            name = copy_letter_case(choices[generator.integers(len(choices))], name)
        new_entities.append(Entity(len(text), len(text) + len(name), name, entity.label))
        text, cursor = text + name, entity.end - sentence.start
    return Document(text + sentence.text[cursor:], tuple(new_entities))


def build_substituted_examples(
    documents: Sequence[Document], model: Model, share: float, epochs: int, seed: int
) -> list[Example]:
    """Return, for each of the `epochs`, `share` times as many new examples as `documents` has sentences."""
    if not (share and model.gazetteer):
        return []
    sentences = [pair for document in documents for pair in iterate_labelled_sentences(document)]
    names, generator = group_names_by_label(sentences, model.gazetteer), np.random.default_rng([seed, 3])
    templates = [pair for pair in sentences if any(entity.label in names for entity in pair[1])]
    if not templates:
        return []
    indices: list[int] = generator.integers(len(templates), size=round(share * len(sentences)) * epochs).tolist()
    substituted = [_substitute_names(*templates[index], names, generator) for index in indices]
    segmented = [
        replace(item, sentences=tuple(model.segmenter.split_annotated_sentences(item))) for item in substituted
    ]
    examples = []
    for example in build_examples(segmented, model):
        features = example.features.remove_corpus()
        features = features.remove_gazetteer() if generator.random() < _GAZETTEER_DROPOUT else features
        examples.append(replace(example, features=features, sampling_rate=1 / epochs))
    return examples
