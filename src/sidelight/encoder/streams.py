"""Parallel execution on a CPU, with one single-thread stream for each of torch's threads.

Streams never wait for each other between operations, and the operations that torch does not parallelise overlap too.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import TypeVar

import torch

from sidelight.encoder.batching import group_by_length, group_for_streams
from sidelight.encoder.hardware import Hardware
from sidelight.encoder.heap import raise_mmap_threshold

Item = TypeVar("Item")
Result = TypeVar("Result")

_CPU = torch.device("cpu")
_THREAD_COUNT_LOCK = Lock()


def _limit_to_one_thread() -> None:
    """Set the thread count of the calling thread only.

    `torch.set_num_threads` also sets the default of threads that start later, so another thread restores that.
    """
    with _THREAD_COUNT_LOCK, ThreadPoolExecutor(1) as executor:
        default_count = torch.get_num_threads()
        torch.set_num_threads(1)
        executor.submit(torch.set_num_threads, default_count).result()


def map_in_streams(
    function: Callable[[Item], Result], items: Sequence[Item], device: torch.device = _CPU
) -> list[Result]:
    """Return `function(item)` for each item, in order and in inference mode.

    A single item gets all threads. On another `device` than the CPU, the items run one after another.
    """
    raise_mmap_threshold()
    function = torch.inference_mode()(function)
    stream_count = min(torch.get_num_threads(), len(items))
    if stream_count <= 1 or device.type != "cpu":
        return [function(item) for item in items]
    executor = ThreadPoolExecutor(stream_count, "sidelight-stream", _limit_to_one_thread)
    try:
        return list(executor.map(function, items))
    finally:
        executor.shutdown(cancel_futures=True)


def map_batches(
    function: Callable[[list[int]], Result], lengths: Sequence[int], hardware: Hardware, in_streams: bool
) -> Iterator[tuple[list[int], Result]]:
    """Group the indices of sequences with `lengths` into batches, and yield each group with `function(group)`."""
    if in_streams and hardware.device.type == "cpu":
        groups = group_for_streams(lengths, torch.get_num_threads())
        return zip(groups, map_in_streams(function, groups), strict=True)
    return ((group, function(group)) for group in group_by_length(lengths, hardware.subword_budget))
