from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from sidelight.encoder.batching import group_for_streams
from sidelight.encoder.streams import map_in_streams


@pytest.fixture
def _three_threads():
    thread_count = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(thread_count)


@pytest.mark.usefixtures("_three_threads")
def test_each_thread_becomes_a_stream_and_other_threads_keep_their_count():
    barrier = Barrier(3, timeout=30)

    def describe_stream(item):
        barrier.wait()
        return item, torch.get_num_threads(), torch.is_inference_mode_enabled()

    assert map_in_streams(describe_stream, range(6)) == [(item, 1, True) for item in range(6)]
    with ThreadPoolExecutor(1) as executor:
        assert executor.submit(torch.get_num_threads).result() == torch.get_num_threads() == 3
    assert map_in_streams(lambda _: torch.get_num_threads(), [0]) == [3]


@pytest.mark.usefixtures("_three_threads")
def test_error_in_a_stream_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_in_streams(lambda divisor: 1 / divisor, [1, 0, 2])


@given(st.lists(st.integers(1, 512)), st.integers(1, 8))
def test_groups_hold_each_index_once_and_are_bounded(lengths, stream_count):
    groups = group_for_streams(lengths, stream_count)
    assert sorted(index for group in groups for index in group) == list(range(len(lengths)))
    assert all(0 < sum(lengths[index] for index in group) <= 1024 for group in groups)
