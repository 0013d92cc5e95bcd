"""A searchable corpus: shards from indexes and text files, with identical passages merged."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain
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
from sidelight.retrieval.deduplication import remove_known_passages
from sidelight.retrieval.merging import merge_shards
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
        return Hit(shard.get_text(local_index), *shard.get_origin(local_index), score, similarity, perplexity)

    def get_texts(self, indices: Iterable[int]) -> list[str]:
        return [shard.get_text(local_index) for shard, local_index in map(self.locate_passage, indices)]

    def get_duplicate_keys(self, indices: np.ndarray) -> np.ndarray:
        """Return `duplicate_keys[indices]` without reading the other keys."""
        locations = map(self.locate_passage, indices.tolist())
        return np.array([shard.arrays["duplicate_keys"][local_index] for shard, local_index in locations], np.uint64)

    def iterate_texts(self) -> Iterator[str]:
        return (text for shard in self.shards for text in shard.iterate_texts())

    @cached_property
    def duplicate_keys(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, np.uint64), *(shard.arrays["duplicate_keys"] for shard in self.shards)])

    @cached_property
    def word_counts(self) -> np.ndarray:
        return np.concatenate([np.zeros(0, np.uint32), *(shard.arrays["word_counts"] for shard in self.shards)])

    @cached_property
    def mean_word_count(self) -> float:
        return sum(shard.count_words() for shard in self.shards) / max(1, len(self))

    @cached_property
    def has_original_layout(self) -> bool:
        """Such a corpus takes candidates from its rarest terms only, so a stored model keeps its contexts."""
        return any(shard.is_original_layout for shard in self.shards)

    def find_posting_ranges(self, term_hashes: np.ndarray) -> np.ndarray:
        """Return [term, shard, 2]: the start and the end of each term's postings in each shard."""
        ranges = np.zeros((len(term_hashes), len(self.shards), 2), np.int64)
        for index, shard in enumerate(self.shards):
            ranges[:, index, 0], ranges[:, index, 1] = shard.find_posting_ranges(term_hashes)
        return ranges

    def count_passages(self, term_hashes: np.ndarray) -> np.ndarray:
        """Return the number of passages that hold each term."""
        return count_postings(self.find_posting_ranges(term_hashes))

    def get_case_counts(self, term_hashes: np.ndarray) -> np.ndarray:
        """Return `Shard.get_case_counts`, summed over the shards."""
        counts = (shard.get_case_counts(term_hashes) for shard in self.shards)
        return sum(counts, np.zeros((len(term_hashes), 2), np.int64))


def count_postings(posting_ranges: np.ndarray) -> np.ndarray:
    """Return [term] for the result of `Corpus.find_posting_ranges`."""
    return (posting_ranges[:, :, 1] - posting_ranges[:, :, 0]).sum(axis=1)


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

    The shards of the first index are reused. A new shard that `directory` already holds is not built again, and the
    new shards in `directory` are merged.
    """
    index_shards = [open_shards(path, read_manifest(path, "index")["shards"]) for path in paths if is_index(path)]
    text_paths = [path for path in paths if not is_index(path)]
    shards = list(base_shards or (index_shards.pop(0) if index_shards else []))
    if directory is not None:
        for shard in shards:
            assert shard.path is not None
            link_files(shard.path, directory / shard.path.name)
    if index_shards or text_paths:
        streams = [map(shard.get_passage, range(len(shard))) for shard in chain(*index_shards)]
        text_passages = read_passages(text_paths, options) if text_paths else ()
        passages = remove_known_passages(chain(*streams, text_passages), shards)
        groups = split_into_chunks(passages, lambda passage: len(passage.text), _SHARD_CHARACTERS, _SHARD_PASSAGES)
        new_shards = list(map(partial(create_shard, directory=directory), groups))
        shards += new_shards if directory is None else merge_shards(new_shards, directory)
    if paths and not shards:
        raise SidelightError(f"The corpus {', '.join(map(str, paths))} is empty. Give a file with one passage a line.")
    return Corpus(shards)


def create_shard(passages: list[Passage], directory: Path | None) -> Shard:
    name, arrays = build_passage_arrays(passages)
    if directory is None:
        return Shard(name, arrays | build_search_arrays(passages))
    path = directory / f"{name}.safetensors"
    if not path.exists():
        check_disk_space(directory, 4 * len(arrays["text"]))
        write_arrays(path, arrays | build_search_arrays(passages))
    return Shard.open(path)
