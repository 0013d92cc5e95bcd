"""The transfer set: the passages that the teacher labels in its share of the time, resumably."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import numpy as np

from sidelight.errors import SidelightError
from sidelight.inference.tagger import Tagger
from sidelight.progress import track_progress
from sidelight.retrieval.corpus import Corpus
from sidelight.retrieval.hashing import hash_duplicate_key
from sidelight.training.dataset import MIN_SENTENCE_COUNT, Dataset
from sidelight.training.distillation.labelling import LabelledChunk, label_passages
from sidelight.training.distillation.selection import rank_passages

_CHUNK_PASSAGES = 256
_RANDOM_CHUNK_COUNT = 3
_MAX_HELD_OUT_PASSAGES = 300
_MAX_POOL_PASSAGES = 1_000_000
_POOL_PASSAGES_PER_SECOND = 400


def sample_passages(corpus: Corpus, dataset: Dataset, seconds: float, seed: int) -> tuple[list[str], list[str]]:
    """Return a shuffled pool and held-out passages. No passage duplicates another, or a sentence of `dataset`."""
    count = min(len(corpus), _MAX_POOL_PASSAGES, _CHUNK_PASSAGES + round(_POOL_PASSAGES_PER_SECOND * seconds))
    indices = np.random.default_rng(seed).choice(len(corpus), count, replace=False)
    texts_by_key = dict(zip(corpus.get_duplicate_keys(indices).tolist(), corpus.get_texts(indices), strict=True))
    for document in dataset.train + dataset.dev:
        for text in (document.text, *(sentence.text for sentence in document.sentences)):
            texts_by_key.pop(hash_duplicate_key(text), None)
    texts = list(texts_by_key.values())
    if len(texts) < MIN_SENTENCE_COUNT:
        raise SidelightError(
            f"The corpus has {len(texts)} passages that are not in the labelled data. Give at least "
            f"{MIN_SENTENCE_COUNT}; a useful student needs thousands."
        )
    held_out_count = min(_MAX_HELD_OUT_PASSAGES, len(texts) // 10)
    return texts[held_out_count:], texts[:held_out_count]


@dataclass(frozen=True)
class TransferSet:
    """The first chunks of `pool` are random. With `is_ranked`, their labels decide the order of the others."""

    teacher: Tagger
    pool: Sequence[str]
    gold_texts: Sequence[str]
    is_ranked: bool
    seed: int

    def label_chunks(self, seconds: float, directory: Path) -> list[LabelledChunk]:
        """Label chunks until `seconds` are spent or the pool is exhausted. `directory` stores each for resumption."""
        chunks: list[LabelledChunk] = []
        with track_progress("Labelling passages", seconds) as advance_progress:
            for texts in self._iterate_chunk_texts(chunks):
                path = directory / f"labelled-{len(chunks)}.safetensors"
                if not path.exists():
                    label_passages(self.teacher, texts).save(path)
                chunks.append(LabelledChunk.load(path))
                advance_progress(chunks[-1].seconds)
                if sum(chunk.seconds for chunk in chunks) >= seconds:
                    break
        return chunks

    def _iterate_chunk_texts(self, chunks: list[LabelledChunk]) -> Iterator[Sequence[str]]:
        """The caller appends the labels of each yielded chunk to `chunks`."""
        random_count = _RANDOM_CHUNK_COUNT * _CHUNK_PASSAGES if self.is_ranked else len(self.pool)
        yield from batched(self.pool[:random_count], _CHUNK_PASSAGES)
        texts, documents = self.pool[random_count:], [document for chunk in chunks for document in chunk.documents]
        generator = np.random.default_rng([self.seed, 1])
        order = rank_passages(texts, documents, self.gold_texts, self.teacher.model.gazetteer, generator)
        yield from batched((texts[index] for index in order), _CHUNK_PASSAGES)
