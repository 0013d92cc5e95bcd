"""A searchable corpus: shards from indexes and text files, with identical passages merged."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path

import numpy as np

from sidelight.artifacts.array_file import write_arrays
from sidelight.artifacts.job import check_disk_space, has_unfinished_job
from sidelight.artifacts.manifest import MANIFEST_NAME, get_artifact_kind, link_files, read_manifest
from sidelight.chunking import split_into_chunks
from sidelight.document import Passage
from sidelight.errors import SidelightError
from sidelight.formats.options import ReadOptions
from sidelight.formats.raw import read_passages
from sidelight.progress import track_progress
from sidelight.retrieval.hashing import hash_text
from sidelight.retrieval.shard import Shard, build_passage_arrays, build_search_arrays

_SHARD_CHARACTERS = 128_000_000
_SHARD_PASSAGES = 1_500_000


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage that a search returned. `similarity` is BERTScore F1."""

    text: str
    source: str
    line: int
    score: float
    similarity: float | None = None
    perplexity: float | None = None


class Corpus:
    """Passages are numbered across `shards`, in order."""

    def __init__(self, shards: Iterable[Shard] = ()) -> None:
        self.shards = list(shards)
        self.shard_starts = [0, *accumulate(map(len, self.shards))]

    def __len__(self) -> int:
        return self.shard_starts[-1]

    def locate_passage(self, index: int) -> tuple[Shard, int]:
        shard_index = bisect_right(self.shard_starts, index) - 1
        return self.shards[shard_index], index - self.shard_starts[shard_index]

    def get_hit(
        self, index: int, score: float, similarity: float | None = None, perplexity: float | None = None
    ) -> Hit:
        shard, local_index = self.locate_passage(index)
        passage = shard.get_passage(local_index)
        return Hit(passage.text, passage.source, passage.line, score, similarity, perplexity)

    def iterate_texts(self) -> Iterator[str]:
        return (text for shard in self.shards for text in shard.iterate_texts())

    @cached_property
    def duplicate_keys(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, np.uint64), *(shard.arrays["duplicate_keys"] for shard in self.shards)])

    @cached_property
    def word_counts(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, np.uint32), *(shard.arrays["word_counts"] for shard in self.shards)])

    def count_passages(self, term_hashes: np.ndarray) -> np.ndarray:
        """Return the number of passages that hold each term."""
        ranges = (shard.find_posting_ranges(term_hashes) for shard in self.shards)
        return sum((end - start for start, end in ranges), np.zeros(len(term_hashes), np.int64))

    def get_case_counts(self, term_hashes: np.ndarray) -> np.ndarray:
        """Return `Shard.get_case_counts`, summed over the shards."""
        counts = (shard.get_case_counts(term_hashes) for shard in self.shards)
        return sum(counts, np.zeros((len(term_hashes), 2), np.int64))


def is_index(path: Path) -> bool:
    """Return whether `path` is an artifact directory, finished or not, and so must not be read as text files."""
    return (
        get_artifact_kind(path) is not None
        or has_unfinished_job(path)
        or ((path / MANIFEST_NAME).exists() and any(path.glob("shard-*.safetensors")))
    )


def open_shards(directory: Path, names: Iterable[str]) -> list[Shard]:
    return [Shard.open(directory / f"{name}.safetensors") for name in names]


def read_corpus(
    paths: Sequence[Path], options: ReadOptions, base_shards: Sequence[Shard] = (), directory: Path | None = None
) -> Corpus:
    """Return `base_shards` and the passages of `paths` that they lack. With `directory`, store every shard in it.

    The shards of the first index are reused. A new shard that `directory` already holds is not built again.
    """
    index_shards = [open_shards(path, read_manifest(path, "index")["shards"]) for path in paths if is_index(path)]
    text_paths = [path for path in paths if not is_index(path)]
    shards = list(base_shards or (index_shards.pop(0) if index_shards else []))
    if directory is not None:
        for shard in shards:
            assert shard.path is not None
            link_files(shard.path, directory / shard.path.name)
    if index_shards or text_paths:
        passages = _read_new_passages(list(shards), index_shards, text_paths, options)
        groups = split_into_chunks(passages, lambda passage: len(passage.text), _SHARD_CHARACTERS, _SHARD_PASSAGES)
        shards += map(partial(_create_shard, directory=directory), groups)
    if paths and not shards:
        raise SidelightError(f"The corpus {', '.join(map(str, paths))} is empty. Give a file with one passage a line.")
    return Corpus(shards)


def _read_new_passages(
    known_shards: list[Shard], index_shards: list[list[Shard]], text_paths: list[Path], options: ReadOptions
) -> Iterator[Passage]:
    seen_hashes = set(map(hash_text, Corpus(known_shards).iterate_texts()))
    streams = [map(shard.get_passage, range(len(shard))) for shards in index_shards for shard in shards]
    with track_progress("Reading passages") as advance_progress:
        for stream in [*streams, read_passages(text_paths, options) if text_paths else ()]:
            for passage in stream:
                if (text_hash := hash_text(passage.text)) not in seen_hashes:
                    seen_hashes.add(text_hash)
                    if len(seen_hashes) % 1000 == 0:
                        advance_progress(1000)
                    yield passage


def _create_shard(passages: list[Passage], directory: Path | None) -> Shard:
    name, arrays = build_passage_arrays(passages)
    if directory is None:
        return Shard(name, arrays | build_search_arrays(passages))
    path = directory / f"{name}.safetensors"
    if not path.exists():
        check_disk_space(directory, 4 * len(arrays["text"]))
        write_arrays(path, arrays | build_search_arrays(passages))
    return Shard.open(path)
