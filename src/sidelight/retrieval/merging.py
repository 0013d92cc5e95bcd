"""Merging of stored shards, so that a query reads one posting list per term. No text is tokenised again."""

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from sidelight.artifacts.array_file import ChunkedArray, map_arrays, write_arrays
from sidelight.artifacts.job import check_disk_space
from sidelight.artifacts.manifest import compute_json_checksum
from sidelight.chunking import split_into_chunks
from sidelight.progress import track_progress
from sidelight.retrieval.shard import Arrays, Shard, mark_run_starts

# A group ends once it reaches this size, so a merged shard's offsets fit in uint32.
_MERGED_TEXT_BYTES = 1_000_000_000
_PARTITION_POSTINGS = 4_000_000
_MAX_APPENDED_SHARDS = 3


def merge_sorted_arrays(arrays: Sequence[np.ndarray]) -> np.ndarray:
    values = np.concatenate(arrays)
    values.sort(kind="stable")  # Timsort merges the sorted runs.
    return values


def _count_text_bytes(shard: Shard) -> int:
    return len(shard.arrays["text"])


def merge_shards(shards: Sequence[Shard], directory: Path) -> list[Shard]:
    """Return the passages of the stored `shards`, in order, as few shards in `directory`."""
    groups = split_into_chunks(shards, _count_text_bytes, _MERGED_TEXT_BYTES)
    return [_merge_group(group, directory) if len(group) > 1 else group[0] for group in groups]


def merge_appended_shards(shards: Sequence[Shard], directory: Path) -> list[Shard]:
    """Merge the last shards once more than `_MAX_APPENDED_SHARDS` are below full size. A much larger one is kept."""
    start = len(shards)
    while (
        start and not shards[start - 1].is_original_layout and _count_text_bytes(shards[start - 1]) < _MERGED_TEXT_BYTES
    ):
        start -= 1
    if len(shards) - start <= _MAX_APPENDED_SHARDS:
        return list(shards)
    sizes = list(map(_count_text_bytes, shards))
    while start < len(shards) - 2 and sizes[start] > sum(sizes[start + 1 :]):
        start += 1
    return [*shards[:start], *merge_shards(shards[start:], directory)]


def _merge_group(shards: list[Shard], directory: Path) -> Shard:
    path = directory / f"shard-{compute_json_checksum([shard.name for shard in shards])}.safetensors"
    if not path.exists():
        check_disk_space(directory, sum(values.nbytes for shard in shards for values in shard.arrays.values()))
        with track_progress("Merging shards"):
            write_arrays(path, {**_merge_passages(shards), **_merge_case_counts(shards), **_merge_postings(shards)})
    return Shard.open(path)


def _remap_shards(shards: list[Shard]) -> Iterator[Arrays]:
    """Yield each shard's arrays from a new memory map, whose pages leave the resident set when it is released."""
    for shard in shards:
        assert shard.path is not None
        yield map_arrays(shard.path)


def _merge_passages(shards: list[Shard]) -> dict[str, np.ndarray | ChunkedArray]:
    def concatenate_lazily(name: str) -> ChunkedArray:
        shape = (sum(len(shard.arrays[name]) for shard in shards),)
        return ChunkedArray(shards[0].arrays[name].dtype, shape, (arrays[name] for arrays in _remap_shards(shards)))

    sources = list(dict.fromkeys(source for shard in shards for source in shard.sources))
    source_indices = {source: index for index, source in enumerate(sources)}
    mappings = [np.array([source_indices[source] for source in shard.sources], np.uint32) for shard in shards]
    text_lengths = np.concatenate([[0], *(np.diff(shard.arrays["text_offsets"]) for shard in shards)])
    return {
        **{name: concatenate_lazily(name) for name in ("text", "lines", "duplicate_keys", "word_counts")},
        "text_offsets": np.cumsum(text_lengths, dtype=np.uint32),
        "text_hashes": merge_sorted_arrays([shard.get_text_hashes() for shard in shards]),
        "total_word_count": np.array([sum(shard.count_words() for shard in shards)], np.uint64),
        "sources": np.frombuffer(json.dumps(sources).encode(), np.uint8),
        "source_indices": np.concatenate(
            [mapping[shard.arrays["source_indices"]] for mapping, shard in zip(mappings, shards, strict=True)]
        ),
    }


def _merge_case_counts(shards: list[Shard]) -> Arrays:
    hashes = np.unique(np.concatenate([shard.arrays["case_hashes"] for shard in shards]))
    counts = sum((shard.get_case_counts(hashes) for shard in shards), np.zeros((len(hashes), 2), np.int64))
    return {"case_hashes": hashes, "case_counts": counts.astype(np.uint32)}


def _slice_terms(arrays: Arrays, low: int, high: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the term hashes from `low` up to `high`, their passage counts, and their postings."""
    start = arrays["term_hashes"].searchsorted(np.uint32(low))
    end = arrays["term_hashes"].searchsorted(np.uint32(high - 1), side="right")
    offsets = arrays["posting_offsets"][start : end + 1]
    return arrays["term_hashes"][start:end], np.diff(offsets), arrays["postings"][offsets[0] : offsets[-1]]


def _merge_terms(shards: list[Shard], low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct term hashes from `low` up to `high`, and their passage counts."""
    parts = [_slice_terms(arrays, low, high) for arrays in _remap_shards(shards)]
    pairs = merge_sorted_arrays([hashes.astype(np.uint64) << np.uint64(32) | counts for hashes, counts, _ in parts])
    hashes = (pairs >> np.uint64(32)).astype(np.uint32)
    starts = np.flatnonzero(mark_run_starts(hashes))
    return hashes[starts], np.add.reduceat(pairs.astype(np.uint32), starts, dtype=np.uint32)


def _merge_posting_lists(shards: list[Shard], low: int, high: int) -> np.ndarray:
    runs = []
    for arrays, shard_start in zip(_remap_shards(shards), accumulate(map(len, shards), initial=0), strict=False):
        hashes, counts, postings = _slice_terms(arrays, low, high)
        runs.append(np.repeat(hashes.astype(np.uint64) << np.uint64(32) | np.uint64(shard_start), counts) + postings)
    return merge_sorted_arrays(runs).astype(np.uint32)


def _merge_postings(shards: list[Shard]) -> dict[str, np.ndarray | ChunkedArray]:
    """Merge one partition of the hash space at a time. The postings are computed while they are written."""
    posting_count = sum(len(shard.arrays["postings"]) for shard in shards)
    partition_count = posting_count // _PARTITION_POSTINGS + 1
    partitions = list(pairwise(2**32 * index // partition_count for index in range(partition_count + 1)))
    hashes, counts = zip(*(_merge_terms(shards, *partition) for partition in partitions), strict=True)
    chunks = (_merge_posting_lists(shards, *partition) for partition in partitions)
    return {
        "term_hashes": ChunkedArray(np.dtype(np.uint32), (sum(map(len, hashes)),), hashes),
        "posting_offsets": np.cumsum(np.concatenate([np.zeros(1, np.uint32), *counts]), dtype=np.uint32),
        "postings": ChunkedArray(np.dtype(np.uint32), (posting_count,), chunks),
    }
