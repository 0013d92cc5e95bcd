"""Compare rounds of `sample` with a random choice of as many words; the gold labels stand in for the annotator.

It is resumable: each round's selection and each finished training run leave a file in --output.
"""

import argparse
import json
import multiprocessing
import random
import shutil
import statistics
from bisect import bisect_left
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import Any

from accuracy import DEFAULT_ENCODER, measure_f1, write_documents

import sidelight
from sidelight.artifacts.manifest import compute_json_checksum, read_json, write_json
from sidelight.training.sampling import sample_documents


def count_words(document: sidelight.Document) -> int:
    return sum(len(sentence.word_spans) for sentence in document.sentences)


@dataclass(frozen=True)
class Simulation:
    """One seed. Training sees only the selected sentences and runs all epochs, as the dev set is not labelled yet."""

    arguments: argparse.Namespace
    seed: int

    @cached_property
    def directory(self) -> Path:
        names = ("train", "dev", "test", "encoder", "epochs", "rounds", "round_size", "pool_size")
        checksum = compute_json_checksum([str(getattr(self.arguments, name)) for name in names])
        directory = self.arguments.output / f"sampling-{checksum[:8]}-{self.seed}"
        directory.mkdir(parents=True, exist_ok=True)
        return directory

    @cached_property
    def gold(self) -> list[sidelight.Document]:
        documents = sidelight.read_documents(self.arguments.data_directory / self.arguments.train)
        return [replace(document, id=str(index)) for index, document in enumerate(documents)]

    def train_model(self, name: str, indices: list[int]) -> sidelight.Tagger:
        documents = [self.gold[index] for index in indices]
        return sidelight.train_tagger(
            write_documents(self.directory / f"{name}.jsonl", documents),
            dev=write_documents(self.directory / f"{name}-dev.jsonl", documents[:3]),
            output_directory=self.directory / name,
            encoder=self.arguments.encoder,
            epochs=self.arguments.epochs,
            seed=self.seed,
            resume=True,
        )

    def select_rounds(self) -> list[int]:
        indices: list[int] = []
        for round_index in range(self.arguments.rounds):
            path = self.directory / f"round-{round_index}.json"
            if not path.exists():
                selected = sample_documents(
                    self.gold,
                    self.arguments.round_size,
                    tagger=self.train_model("round-model", indices) if indices else None,
                    exclude=[self.gold[index] for index in indices],
                    unit="document",  # Each document of a column file is one sentence, and keeps its id.
                    pool_size=self.arguments.pool_size,
                    seed=self.seed,
                )
                write_json(path, [int(document.id) for document in selected])
                shutil.rmtree(self.directory / "round-model", ignore_errors=True)
            indices += read_json(path)
        return indices

    def select_randomly(self, word_count: int) -> list[int]:
        indices = random.Random(self.seed).sample(range(len(self.gold)), len(self.gold))
        word_counts = list(accumulate(count_words(self.gold[index]) for index in indices))
        return indices[: bisect_left(word_counts, word_count) + 1]

    def measure_selection(self, name: str, indices: list[int]) -> dict[str, Any]:
        path = self.directory / f"{name}-result.json"
        if not path.exists():
            tagger, data_directory = self.train_model(name, indices), self.arguments.data_directory
            sizes = {
                "sentences": len(indices),
                "words": sum(count_words(self.gold[index]) for index in indices),
                "entities": sum(len(self.gold[index].entities) for index in indices),
            }
            scores = {key: measure_f1(tagger, data_directory / getattr(self.arguments, key)) for key in ("dev", "test")}
            write_json(path, sizes | scores)
            shutil.rmtree(self.directory / name, ignore_errors=True)
        result = read_json(path)
        return {key: result[key] for key in ("sentences", "words", "entities")} | {"f1": result[self.arguments.split]}


def simulate_annotation(arguments: argparse.Namespace, seed: int) -> float:
    """Return the gain in F1 over the random choice."""
    simulation = Simulation(arguments, seed)
    sampled = simulation.measure_selection("sampled", simulation.select_rounds())
    baseline = simulation.measure_selection("random", simulation.select_randomly(sampled["words"]))
    print(json.dumps({"seed": seed, "split": arguments.split, "sampled": sampled, "random": baseline}), flush=True)
    return sampled["f1"] - baseline["f1"]


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="holds datasets/")
    for name, file_name in (("train", "train"), ("dev", "devel"), ("test", "test")):
        parser.add_argument(f"--{name}", default=f"datasets/ncbi/{file_name}.tsv", help="in data_directory")
    parser.add_argument("--split", choices=["dev", "test"], default="dev", help="the split to report")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER, help="a Hugging Face name or a directory")
    parser.add_argument("--epochs", type=int, help="default: that of train")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--round-size", type=int, default=50)
    parser.add_argument("--pool-size", type=int, default=10_000)
    parser.add_argument("--output", type=Path, default=Path("runs"))
    parser.add_argument("--workers", type=int, default=1, help="concurrent seeds; several can share one GPU")
    arguments = parser.parse_args()
    with ProcessPoolExecutor(arguments.workers, multiprocessing.get_context("spawn")) as executor:
        gains = list(executor.map(partial(simulate_annotation, arguments), arguments.seeds))
    summary = {"mean_gain": statistics.mean(gains), "standard_deviation": statistics.pstdev(gains)}
    print(json.dumps({"split": arguments.split} | {key: round(value, 2) for key, value in summary.items()}))


if __name__ == "__main__":
    run_benchmark()
