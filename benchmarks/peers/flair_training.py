"""Print the seconds of the second epoch of Flair's fine-tuning with a CRF.

Usage: flair_training.py ENCODER_DIRECTORY CONLL_FILE BATCH_SIZE
"""

import logging
import math
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from flair.datasets import ColumnCorpus
from flair.embeddings import TransformerWordEmbeddings
from flair.models import SequenceTagger
from flair.trainers import ModelTrainer


class MeasurementFinished(Exception):
    pass


def measure_second_epoch(encoder: str, path: Path, batch_size: int) -> float:
    logging.getLogger("flair").setLevel(logging.ERROR)
    corpus = ColumnCorpus(
        path.parent, {0: "text", 1: "ner"}, train_file=path.name, autofind_splits=False, sample_missing_splits=False
    )
    labels = corpus.make_label_dictionary("ner", add_unk=False)
    embeddings = TransformerWordEmbeddings(encoder, fine_tune=True)
    tagger = SequenceTagger(embeddings, labels, "ner", use_crf=True, use_rnn=False, reproject_embeddings=False)
    batch_count = math.ceil(len(corpus.train) / batch_size)
    step_times, compute_loss = [], tagger.forward_loss

    def record_step(sentences: list) -> tuple:
        step_times.append(time.perf_counter())
        if len(step_times) > 2 * batch_count:
            raise MeasurementFinished
        return compute_loss(sentences)

    tagger.forward_loss = record_step
    with TemporaryDirectory() as directory, suppress(MeasurementFinished):
        ModelTrainer(tagger, corpus).fine_tune(
            directory, mini_batch_size=batch_size, max_epochs=3, save_final_model=False
        )
    return step_times[2 * batch_count] - step_times[batch_count]


if __name__ == "__main__":
    print(measure_second_epoch(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])))
