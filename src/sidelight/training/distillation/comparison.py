"""The figures by which a student is compared with its teacher."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sidelight.document import Document
from sidelight.inference.tagger import Tagger
from sidelight.metrics import score_documents

_WARM_UP_TEXTS = 32


@dataclass(frozen=True)
class ModelFigures:
    """The accuracy, speed and size of one model.

    Attributes:
        dev_f1: Entity F1 on the dev set, or None without one.
        agreement: Entity F1 against the teacher's output on held-out passages.
        megabytes: The size of the weights and the corpus.
    """

    dev_f1: float | None
    agreement: float
    sentences_per_second: float
    parameter_count: int
    megabytes: float


def measure_tagger(
    tagger: Tagger, dev: Sequence[Document], texts: Sequence[str], teacher_output: list[Document] | None = None
) -> tuple[ModelFigures, list[Document]]:
    """Return the figures of `tagger` and its output on `texts`. Without `teacher_output`, it is the teacher."""
    dev_f1 = score_documents(dev, tagger.tag_documents(dev)).micro.f1 if dev else None
    tagger.tag_texts(texts[:_WARM_UP_TEXTS])
    start_time = time.perf_counter()
    output = tagger.tag_texts(texts)
    rate = sum(len(document.sentences) for document in output) / (time.perf_counter() - start_time)
    is_identical = not any(document.entities for document in output + (teacher_output or []))
    agreement = 1.0 if teacher_output is None or is_identical else score_documents(teacher_output, output).micro.f1
    parameter_count = sum(parameter.numel() for parameter in tagger.model.network.parameters())
    corpus_bytes = sum(
        array.nbytes for shard in tagger.model.retriever.corpus.shards for array in shard.arrays.values()
    )
    megabytes = (4 * parameter_count + corpus_bytes) / 1e6
    return ModelFigures(dev_f1, agreement, rate, parameter_count, megabytes), output
