import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.retrieval.language_model import END_ID, KneserNeyModel, pack_trigrams


@given(st.lists(st.lists(st.sampled_from("abcd"), min_size=1, max_size=6).map(" ".join), min_size=1, max_size=8))
def test_probabilities_sum_to_one_in_every_history(texts):
    model = KneserNeyModel.fit(texts)
    ids = np.arange(max(model.term_ids.values()) + 1)
    for first, second in itertools.product(ids, repeat=2):
        assert model.compute_probabilities(pack_trigrams(first, second, ids[END_ID:])).sum() == pytest.approx(1)


def test_perplexity_equals_a_worked_example(tmp_path):
    # The bigram types are (<s> a), (a b), (a c), (b </s>) and (c </s>). Five terms can be predicted, <unk> included.
    uniform_share = 0.75 * 4 / 5 / 5
    unigram_word, unigram_end = 0.25 / 5 + uniform_share, 1.25 / 5 + uniform_share
    probability_a = 1.25 / 2 + 0.75 / 2 * (0.25 + 0.75 * unigram_word)
    probability_b = 0.25 / 2 + 0.75 * (0.25 / 2 + 0.75 * unigram_word)
    probability_end = 0.25 + 0.75 * (0.25 + 0.75 * unigram_end)
    probability_unknown = 0.75 / 2 * 0.75 * uniform_share
    expected = [
        -math.log(probability_a * probability_b * probability_end) / 3,
        -math.log(probability_unknown * unigram_end) / 2,
    ]
    KneserNeyModel.fit(["a b", "a c"]).save(tmp_path / "model")
    assert KneserNeyModel.load(tmp_path / "model").compute_log_perplexities(["A b", "z"]) == pytest.approx(expected)


def test_unspaced_text_is_modelled_by_character():
    familiar, unfamiliar = KneserNeyModel.fit(["東京に行く", "大阪に住む"]).compute_log_perplexities(
        ["東京に住む", "む住に京東"]
    )
    assert familiar < unfamiliar
