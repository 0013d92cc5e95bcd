from collections import Counter

import numpy as np
import pytest

from sidelight.training.sampling import selection
from sidelight.training.sampling.scoring import compute_expected_errors
from sidelight.training.sampling.selection import ScoredWords, select_candidates


def build_candidates(*texts):
    return [ScoredWords(text.split(), np.ones(len(text.split()))) for text in texts]


def select_exhaustively(candidates, labelled_counts, count):
    frequencies = Counter(word for candidate in candidates for word in set(candidate.words))
    selected = []

    def compute_value(index):
        words, weights = candidates[index]
        total = sum(
            max(weight for other, weight in zip(words, weights, strict=True) if other == word)
            * frequencies[word] ** selection.DENSITY_EXPONENT
            * selection.SELECTED_DECAY ** sum(word in candidates[other].words for other in selected)
            / (1 + labelled_counts[word]) ** selection.LABELLED_EXPONENT
            for word in set(words)
        )
        return total / (len(words) + selection.TASK_COST)

    for _ in range(count):
        selected.append(max(set(range(len(candidates))) - set(selected), key=compute_value))
    return selected


@pytest.mark.parametrize("seed", range(5))
def test_lazy_selection_equals_exhaustive_greedy_selection(seed):
    generator = np.random.default_rng(seed)
    vocabulary = list("abcdefghijklmnop")
    lengths = generator.integers(1, 9, 30)
    candidates = [ScoredWords(generator.choice(vocabulary, size).tolist(), generator.random(size)) for size in lengths]
    labelled_counts = Counter(generator.choice(vocabulary, 12).tolist())
    assert select_candidates(candidates, labelled_counts, 10) == select_exhaustively(candidates, labelled_counts, 10)


def test_near_duplicate_ranks_below_an_unlike_candidate():
    assert select_candidates(build_candidates("a b c d", "A B C e", "w x y z"), {}, 3) == [0, 2, 1]


def test_labelled_words_lower_the_rank():
    assert select_candidates(build_candidates("a b", "c d"), {"a": 3}, 1) == [1]


def test_certain_words_are_a_cost():
    padded = ScoredWords(list("abcdef"), np.array([1, 0, 0, 0, 0, 0]))
    assert select_candidates([padded, ScoredWords(["z"], np.array([0.9]))], {}, 1) == [1]


def test_expected_errors_rank_uncertain_words_above_confident_entities():
    marginals = np.array([[1.0, 0.0], [0.0, 1.0], [0.5, 0.5]])
    outside, entity, uncertain = compute_expected_errors(marginals, np.array([True, False]))
    assert 0 == outside < entity < uncertain
