"""A cheap estimate of the probability that a word is part of an entity, which decides what to look up.

It is a logistic regression over the word's shape, its frequency and capitalisation in the corpus, and its entity rate
in the training split. That rate is cross-fitted: a training sentence never sees the labels of its own fold.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from sidelight.document import Span
from sidelight.retrieval.bm25 import TextTerms
from sidelight.retrieval.corpus import Corpus
from sidelight.segmentation import is_unspaced

FOLD_COUNT = 10
_SHAPE_FEATURE_COUNT, _LEXICON_FEATURE_COUNT = 14, 4
# For a model that was trained without retrieval: capitalised words, kanji and katakana, and rare words.
_DEFAULT_WEIGHTS = (-3.0, 1.0, 2.5, *[0.0] * 8, 1.5, -2.0, 0.5, 1.5, 0.0, 0.0, 0.0, 0.0)
_NEWTON_STEP_COUNT = 12

Lexicon = dict[int, tuple[int, int]]


@dataclass(frozen=True)
class LabelledText:
    text: str
    entity_spans: list[Span]
    fold: int


def _describe_shape(text: str, index: int, start: int, end: int) -> tuple[float, ...]:
    word, previous = text[start:end], text[max(0, start - 2) : start]
    is_capitalized = word[0].isupper()
    return (
        1.0,
        is_capitalized,
        is_capitalized and index > 0,
        word.isupper() and len(word) > 1,
        word.isdigit(),
        not word.isalpha(),
        len(word) <= 2,
        math.log(len(word)),
        "@" in previous,
        "#" in previous,
        previous[-1:] in ("/", ".", ":"),
        is_unspaced(word),
        "ぁ" <= word[0] <= "ゖ",
        "ァ" <= word[0] <= "ー",
    )


def _describe_words(texts: Sequence[TextTerms], corpus: Corpus, lexicon: Lexicon) -> np.ndarray:
    """Return [word, feature] for the words of all `texts`."""
    hashes = np.concatenate([np.zeros(0, np.uint32), *(terms.hashes for terms in texts)])
    rows = [_describe_shape(terms.text, index, *span) for terms in texts for index, span in enumerate(terms.spans)]
    shapes = np.array(rows, np.float64).reshape(-1, _SHAPE_FEATURE_COUNT)
    passage_counts = corpus.count_passages(hashes)
    inner_counts, capitalized_counts = corpus.get_case_counts(hashes).T
    rarity = 1 - np.log1p(passage_counts) / math.log(len(corpus) + 2)
    capitalization = (capitalized_counts + 0.5) / (inner_counts + 1) - 0.5
    counts, entity_counts = np.array([lexicon.get(value, (0, 0)) for value in hashes.tolist()]).reshape(-1, 2).T
    columns = [
        *(rarity, rarity**2, passage_counts == 0, capitalization, capitalization * shapes[:, 1]),
        *(counts == 0, np.log1p(counts), entity_counts / (counts + 0.5), np.log((entity_counts + 0.2) / (counts + 1))),
    ]
    return np.column_stack([shapes, *columns])


def _compute_sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _fit_logistic_regression(features: np.ndarray, targets: np.ndarray) -> tuple[float, ...]:
    """Minimise the log loss with a unit L2 penalty by Newton's method."""
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEP_COUNT):
        probabilities = _compute_sigmoid(features @ weights)
        hessian = (features.T * (probabilities * (1 - probabilities))) @ features + np.eye(len(weights))
        weights -= np.linalg.solve(hessian, features.T @ (probabilities - targets) + weights)
    return tuple(weights.tolist())


def _mark_entity_words(terms: TextTerms, entity_spans: list[Span]) -> list[bool]:
    is_entity = np.zeros(len(terms.text), bool)
    for start, end in entity_spans:
        is_entity[start:end] = True
    return is_entity[[start for start, _ in terms.spans]].tolist()


@dataclass(frozen=True)
class EntityPrior:
    """`lexicon` maps a word's hash to its count and its count inside entities. Without it, `shape_weights` apply."""

    shape_weights: tuple[float, ...] = _DEFAULT_WEIGHTS
    weights: tuple[float, ...] = ()
    lexicon: Lexicon = field(default_factory=dict)

    def predict_probabilities(self, texts: Sequence[TextTerms], corpus: Corpus) -> list[np.ndarray]:
        features = _describe_words(texts, corpus, self.lexicon)
        logits = (features[:, :-_LEXICON_FEATURE_COUNT] * self.shape_weights).sum(axis=1)
        if self.lexicon:
            # A small or repetitive training set says little about unseen words, so their shape is a lower bound.
            lower_bounds = np.where(features[:, -_LEXICON_FEATURE_COUNT], logits, -np.inf)
            logits = np.maximum((features * self.weights).sum(axis=1), lower_bounds)
        return np.split(_compute_sigmoid(logits), np.cumsum([len(terms.spans) for terms in texts]))[:-1]

    def remove_lexicon(self) -> Self:
        return replace(self, weights=(), lexicon={})

    def to_json(self) -> dict[str, list]:
        lexicon = [[value, *counts] for value, counts in self.lexicon.items()]
        return {"shape_weights": list(self.shape_weights), "weights": list(self.weights), "lexicon": lexicon}

    @classmethod
    def from_json(cls, values: dict[str, list]) -> Self:
        lexicon = {value: (count, entity_count) for value, count, entity_count in values["lexicon"]}
        return cls(tuple(values["shape_weights"]), tuple(values["weights"]), lexicon)


def fit_entity_prior(examples: Sequence[LabelledText], corpus: Corpus) -> tuple[EntityPrior, list[EntityPrior]]:
    """Return the prior for new text, and for each fold a prior whose lexicon excludes that fold."""
    texts: list[list[TextTerms]] = [[] for _ in range(FOLD_COUNT)]
    labelled_words: list[list[tuple[int, bool]]] = [[] for _ in range(FOLD_COUNT)]
    for example in examples:
        terms = TextTerms.from_text(example.text)
        texts[example.fold].append(terms)
        labelled_words[example.fold] += zip(
            terms.hashes.tolist(), _mark_entity_words(terms, example.entity_spans), strict=True
        )
    fold_counts = [Counter(words) for words in labelled_words]
    total_counts = sum(fold_counts, Counter())
    lexicons = [_build_lexicon(total_counts - counts) for counts in fold_counts]
    features = np.concatenate([_describe_words(texts[fold], corpus, lexicons[fold]) for fold in range(FOLD_COUNT)])
    targets = np.array([is_entity for words in labelled_words for _, is_entity in words], np.float64)
    prior = EntityPrior(
        _fit_logistic_regression(features[:, :-_LEXICON_FEATURE_COUNT], targets),
        _fit_logistic_regression(features, targets),
        _build_lexicon(total_counts),
    )
    return prior, [replace(prior, lexicon=lexicon) for lexicon in lexicons]


def _build_lexicon(counts: Counter[tuple[int, bool]]) -> Lexicon:
    return {value: (counts[value, False] + counts[value, True], counts[value, True]) for value, _ in counts}
