"""Train spaCy's CPU pipeline on CoNLL++'s gold labels, then score and time it beside Sidelight models.

spaCy has its default configuration for efficiency, without word vectors. Every tagger gets the gold sentences and
words. The trained pipeline is kept in --output and reused. Set OMP_NUM_THREADS=1, because spaCy uses one core.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import spacy
from spacy.tokens import Doc

import sidelight

_WARM_UP_DOCUMENTS = 10


def train_spacy(data_directory: Path, directory: Path, max_steps: int) -> spacy.Language:
    def run_spacy(*arguments: object) -> None:
        subprocess.run([sys.executable, "-m", "spacy", *map(str, arguments)], check=True, stdout=sys.stderr)

    if not (directory / "finished").exists():
        directory.mkdir(parents=True, exist_ok=True)
        options = [f"--output={directory}", f"--training.max_steps={max_steps}"]
        for name in ("train", "dev"):
            run_spacy("convert", data_directory / f"conllpp_{name}.txt", directory, "--converter=ner")
            options.append(f"--paths.{name}={directory}/conllpp_{name}.spacy")
        run_spacy("init", "config", directory / "config.cfg", "--pipeline=ner", "--optimize=efficiency", "--force")
        run_spacy("train", directory / "config.cfg", *options)
        (directory / "finished").touch()
    return spacy.load(directory / "model-best")


def tag_with_spacy(pipeline: spacy.Language, documents: list[sidelight.Document]) -> list[sidelight.Document]:
    """spaCy reads whole documents, as in its training. No entity crosses the start of a sentence."""
    inputs = [
        Doc(
            pipeline.vocab,
            words=[word for sentence in document.sentences for word in sentence.words],
            sent_starts=[index == 0 for sentence in document.sentences for index in range(len(sentence.word_spans))],
        )
        for document in documents
    ]
    results = []
    for document, output in zip(documents, pipeline.pipe(inputs), strict=True):
        word_spans = [span for sentence in document.sentences for span in sentence.word_spans]
        spans = [(word_spans[span.start][0], word_spans[span.end - 1][1], span.label_) for span in output.ents]
        entities = tuple(sidelight.Entity(start, end, document.text[start:end], label) for start, end, label in spans)
        results.append(replace(document, entities=entities))
    return results


def measure_tagger(name: str, tag_documents: Callable, gold: list[sidelight.Document]) -> None:
    list(tag_documents(gold[:_WARM_UP_DOCUMENTS]))
    start_time = time.perf_counter()
    predicted = list(tag_documents(gold))
    word_count = sum(len(sentence.word_spans) for document in gold for sentence in document.sentences)
    rate = word_count / (time.perf_counter() - start_time)
    print(f"{name}: F1 {100 * sidelight.score_documents(gold, predicted).micro.f1:.2f}, {rate:,.0f} words/s")


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="holds conllpp/")
    parser.add_argument("models", nargs="*", help="trained models or checkpoints")
    parser.add_argument("--max-steps", type=int, default=20_000, help="spaCy also stops when dev F1 stops rising")
    parser.add_argument("--output", type=Path, default=Path("runs"))
    arguments = parser.parse_args()
    data_directory = arguments.data_directory / "conllpp"
    pipeline = train_spacy(data_directory, arguments.output / f"spacy-{arguments.max_steps}", arguments.max_steps)
    gold = list(sidelight.read_documents(data_directory / "conllpp_test.txt"))
    measure_tagger("spaCy", partial(tag_with_spacy, pipeline), gold)
    for model in arguments.models:
        measure_tagger(model, sidelight.load_tagger(model, device="cpu").tag_documents, gold)


if __name__ == "__main__":
    run_benchmark()
