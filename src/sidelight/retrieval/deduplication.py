"""Removal of identical passages from a stream, with 8 bytes of memory per distinct passage."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import numpy as np

from sidelight.document import Passage
from sidelight.progress import track_progress
from sidelight.retrieval.hashing import hash_text
from sidelight.retrieval.merging import merge_sorted_arrays
from sidelight.retrieval.shard import Shard, find_rows

_CHUNK_PASSAGES = 8192
_MAX_SET_SIZE = 1_000_000


def remove_known_passages(passages: Iterable[Passage], shards: Sequence[Shard]) -> Iterator[Passage]:
    """Yield the first of each set of identical `passages`, unless `shards` hold it."""
    sorted_runs = [shard.get_text_hashes() for shard in shards]
    recent_hashes: set[int] = set()
    with track_progress("Reading passages") as advance_progress:
        for chunk in batched(passages, _CHUNK_PASSAGES):
            hashes = np.array([hash_text(passage.text) for passage in chunk], np.uint64)
            is_known = np.zeros(len(chunk), bool)
            for run in sorted_runs:
                is_known |= find_rows(run, hashes)[1]
            for row, value in zip(np.flatnonzero(~is_known).tolist(), hashes[~is_known].tolist(), strict=True):
                if value not in recent_hashes:
                    recent_hashes.add(value)
                    yield chunk[row]
            if len(recent_hashes) >= _MAX_SET_SIZE:
                added_hashes = np.sort(np.fromiter(recent_hashes, np.uint64))
                sorted_runs[len(shards) :] = [merge_sorted_arrays([*sorted_runs[len(shards) :], added_hashes])]
                recent_hashes.clear()
            advance_progress(len(chunk))
