from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.encoder.alignment import AlignedText
from sidelight.encoder.tokenizer import load_tokenizer
from sidelight.features import flags
from sidelight.features.builder import SentenceFeatures
from sidelight.features.windows import WindowBuilder

CLS_ID, SEP_ID = 2, 3


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder_directory):
    return load_tokenizer(tiny_encoder_directory)


def create_text(subword_ids):
    return AlignedText([f"w{ids[0]}" for ids in subword_ids], [(0, 0)] * len(subword_ids), subword_ids)


def create_features(subword_ids, *contexts):
    word_flags = np.zeros((len(subword_ids), flags.COLUMN_COUNT), np.int16)
    return SentenceFeatures(create_text(subword_ids), word_flags, list(map(create_text, contexts)), [])


@given(st.lists(st.integers(1, 30), min_size=1, max_size=60), st.integers(8, 64))
def test_windows_tag_each_word_once_within_the_length_limit(tokenizer, lengths, max_length):
    features = create_features([[100 + index] + [9] * (length - 1) for index, length in enumerate(lengths)], [[7]] * 99)
    windows = WindowBuilder(tokenizer, max_length, None, True).build_windows(features)
    tagged_ids = np.concatenate([window.subword_ids[window.word_positions] for window in windows])
    assert tagged_ids.tolist() == list(range(100, 100 + len(lengths)))
    assert all(len(window.flags) == len(window.subword_ids) <= max_length for window in windows)
    assert (len(windows) == 1) == (sum(lengths) <= max_length - 2 or len(lengths) == 1)


def test_long_sentence_has_overlapping_windows(tokenizer):
    first, second = WindowBuilder(tokenizer, 34, None, False).build_windows(
        create_features([[100 + index] for index in range(40)])
    )
    assert first.subword_ids[1:-1].tolist() == list(range(100, 132))
    assert second.subword_ids[1:-1].tolist() == list(range(124, 140))
    assert second.subword_ids[second.word_positions[0]] == 128


@pytest.mark.parametrize(
    ("max_length", "budget", "expected"),
    [(64, None, [20, 10, SEP_ID, 30, SEP_ID]), (64, 4, [20, 10, SEP_ID]), (7, None, [20, SEP_ID]), (5, None, [])],
)
def test_context_is_truncated_before_the_sentence(tokenizer, max_length, budget, expected):
    features = create_features([[10], [11, 12]], [[20], [10]], [[30]])
    (window,) = WindowBuilder(tokenizer, max_length, budget, False).build_windows(features)
    assert window.subword_ids.tolist() == [CLS_ID, 10, 11, 12, SEP_ID, *expected]
    assert window.word_positions.tolist() == [1, 2]
    assert not window.flags.any()


def test_mentions_pair_each_word_with_its_repetitions_in_the_contexts(tokenizer):
    features = create_features([[10], [11, 9], [12]], [[20, 9], [11]], [[12], [11, 9]])
    (window,) = WindowBuilder(tokenizer, 64, None, True, pools_mentions=True).build_windows(features)
    assert [(word, window.subword_ids[start]) for word, start in window.mentions] == [(1, 11), (1, 11), (2, 12)]
    assert min(start for _, start in window.mentions) > window.subword_ids.tolist().index(SEP_ID)


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=60), st.integers(8, 64))
def test_second_view_tags_the_same_words_without_contexts(tokenizer, length_pairs, max_length):
    original_ids, restored_ids = (
        [[first_id + index] + [9] * (length - 1) for index, length in enumerate(lengths)]
        for first_id, lengths in zip((100, 200), zip(*length_pairs, strict=True), strict=True)
    )
    features = replace(create_features(original_ids, [[7]] * 99), restored_text=create_text(restored_ids))
    for window in WindowBuilder(tokenizer, max_length, None, True).build_windows(features):
        view = window.second_view
        assert (view.subword_ids[view.word_positions] - 100 == window.subword_ids[window.word_positions]).all()
        assert max(len(view.subword_ids), len(window.subword_ids)) <= max_length
        assert 7 not in view.subword_ids
