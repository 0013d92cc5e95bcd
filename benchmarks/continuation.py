"""Add the label MISC to a CoNLL++ model with `init_from`, and compare the old labels' F1 and the CPU time.

The time is set against that of the first model. Training anew takes longer than that, because it reads both files.
"""

import argparse
import json
import random
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from accuracy import DEFAULT_ENCODER, write_documents

import sidelight

NEW_LABEL = "MISC"
DEV_SENTENCE_COUNT = 500


def filter_entities(documents: list[sidelight.Document], is_new: bool) -> list[sidelight.Document]:
    return [
        replace(item, entities=tuple(entity for entity in item.entities if (entity.label == NEW_LABEL) == is_new))
        for item in documents
    ]


def read_sentences(path: Path) -> list[sidelight.Document]:
    """Return each sentence of `path` as a document, in a seeded random order."""
    sentences = [
        sidelight.Document(
            sentence.text,
            tuple(
                replace(entity, start=entity.start - sentence.start, end=entity.end - sentence.start)
                for entity in document.entities
                if 0 <= entity.start - sentence.start < len(sentence.text)
            ),
        )
        for document in sidelight.read_documents(path)
        for sentence in document.sentences
    ]
    return random.Random(0).sample(sentences, len(sentences))


def measure_training(test: list[sidelight.Document], train: list[Path], **arguments: Any) -> dict[str, float]:
    start_time = time.process_time()
    tagger = sidelight.train_tagger(train, **arguments)
    result = {"seconds": round(time.process_time() - start_time)}
    predicted = list(tagger.tag_documents(test))
    for key, is_new in (("old_labels_f1", False), ("new_label_f1", True)):
        scores = sidelight.score_documents(filter_entities(test, is_new), filter_entities(predicted, is_new))
        result[key] = round(100 * scores.micro.f1, 2)
    return result


def run_benchmark(arguments: argparse.Namespace, directory: Path) -> None:
    train, dev, test = (
        read_sentences(arguments.data_directory / "conllpp" / f"conllpp_{name}.txt")
        for name in ("train", "dev", "test")
    )
    old_path = write_documents(directory / "old.jsonl", filter_entities(train[: arguments.old_count], False))
    new_path = write_documents(directory / "new.jsonl", train[-arguments.new_count :])
    old_dev_path = write_documents(directory / "old-dev.jsonl", filter_entities(dev[:DEV_SENTENCE_COUNT], False))
    dev_path = write_documents(directory / "dev.jsonl", dev[:DEV_SENTENCE_COUNT])
    first_model = directory / "first"
    first = measure_training(
        test, [old_path], dev=old_dev_path, encoder=arguments.encoder, output_directory=first_model
    )
    continued = measure_training(
        test, [old_path, new_path], dev=dev_path, init_from=first_model, output_directory=directory / "continued"
    )
    print(json.dumps({"first": first, "continued": continued}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="holds conllpp/")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--old-count", type=int, default=2000, help="the first model's sentences, without MISC")
    parser.add_argument("--new-count", type=int, default=200, help="the added sentences, with all labels")
    with TemporaryDirectory() as temporary_directory:
        run_benchmark(parser.parse_args(), Path(temporary_directory))
