"""Sampling from a stream of documents to pre-annotated tasks."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sidelight.document import Document, Entity
from sidelight.errors import SidelightError
from sidelight.gazetteer import Gazetteer
from sidelight.inference.tagger import Tagger
from sidelight.segmentation import Segmenter
from sidelight.training.sampling.labelled_text import LabelledText
from sidelight.training.sampling.pool import PoolBuilder
from sidelight.training.sampling.scoring import score_with_gazetteer, score_with_tagger
from sidelight.training.sampling.selection import select_candidates

logger = logging.getLogger(__name__)

DEFAULT_LABEL = "ENTITY"
DEFAULT_POOL_SIZES = {"sentence": 10_000, "document": 2_000}
_MIN_POOL_RATIO = 10


def sample_documents(
    documents: Iterable[Document | str],
    count: int,
    *,
    tagger: Tagger | None = None,
    gazetteer: Gazetteer | None = None,
    exclude: Iterable[Document | str] = (),
    unit: str = "sentence",
    pool_size: int | None = None,
    seed: int = 0,
) -> list[Document]:
    """Return the `count` sentences or documents that are most worth annotating, best first and pre-annotated.

    Args:
        documents: Unlabelled documents or texts, which are read once. Their entities are ignored.
        tagger: The model whose uncertainty ranks the candidates. Its training sentences are excluded.
        gazetteer: Names that rank and pre-annotate the candidates when there is no `tagger`.
        exclude: Documents or texts that are already labelled.
        unit: "sentence" or "document".
        pool_size: The maximum number of candidates to score; a larger input is sampled uniformly with `seed`.
    """
    check_sampling_options(count, unit, pool_size, seed)
    if tagger is not None and gazetteer is not None:
        raise SidelightError("`tagger` and `gazetteer` are both set. Pass the names to load_tagger(gazetteer=...).")
    segmenter = tagger.model.segmenter if tagger else Segmenter()
    labelled_text = LabelledText(_wrap_texts(exclude, "exclude"), segmenter, tagger.training_record if tagger else None)
    pool_size = pool_size or max(DEFAULT_POOL_SIZES[unit], _MIN_POOL_RATIO * count)
    pool_seed = seed << 32 | len(labelled_text.keys)  # Each round of annotation draws a different pool.
    pool_builder = PoolBuilder(unit, segmenter, labelled_text)
    pool = pool_builder.build_pool(_wrap_texts(documents, "documents"), count, pool_size, pool_seed)
    if len(pool) < count:
        logger.warning("--count is %d, but the input has only %d distinct unlabelled %ss.", count, len(pool), unit)
    names = gazetteer or Gazetteer()
    scored = score_with_tagger(pool, tagger) if tagger else score_with_gazetteer(pool, names)
    selected = [pool[index] for index in select_candidates(scored, labelled_text.word_counts, count)]
    if tagger is None:
        return [replace(document, entities=tuple(_find_names(document, names))) for document in selected]
    # The tagger's sentences hold passages of its corpus, which must not reach the annotation tool.
    return [
        replace(document, entities=tagged.entities)
        for document, tagged in zip(selected, tagger.tag_documents(selected), strict=True)
    ]


def check_sampling_options(count: int, unit: str, pool_size: int | None, seed: int) -> None:
    if count < 1:
        raise SidelightError(f"--count {count} selects nothing. Give a number of at least 1.")
    if unit not in DEFAULT_POOL_SIZES:
        raise SidelightError(f"--unit {unit} is unknown. Use sentence or document.")
    if pool_size is not None and pool_size < count:
        raise SidelightError(f"--pool-size {pool_size} is less than --count {count}. Give at least {count}.")
    if not 0 <= seed < 2**32:
        raise SidelightError(f"--seed {seed} is out of range. Give a number from 0 to {2**32 - 1}.")


def _wrap_texts(items: Iterable[Document | str], parameter_name: str) -> Iterator[Document]:
    if isinstance(items, str):
        raise SidelightError(f"`{parameter_name}` is one string. Pass a list of texts, or read_documents(path).")
    return (Document(item) if isinstance(item, str) else item for item in items)


def _find_names(document: Document, gazetteer: Gazetteer) -> Iterator[Entity]:
    for sentence in document.sentences if gazetteer else ():
        for match in gazetteer.find_matches(sentence.words):
            if match.mode != "blocked":
                start, end = sentence.word_spans[match.start][0], sentence.word_spans[match.end - 1][1]
                yield Entity(start, end, document.text[start:end], match.labels[0] if match.labels else DEFAULT_LABEL)
