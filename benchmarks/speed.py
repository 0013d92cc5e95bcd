"""Time training against Flair and exact search against bert-score, alternating with them in one run.

`make benchmark` installs the peers into .venv-peers and runs this script.
"""

import argparse
import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from sidelight import ReadOptions, train_tagger
from sidelight.encoder.checkpoint import resolve_checkpoint
from sidelight.formats.raw import read_passages
from sidelight.retrieval.indexing import build_index
from sidelight.retrieval.search import open_searcher

BENCHMARK_DIRECTORY = Path(__file__).parent
PEER_PYTHON = BENCHMARK_DIRECTORY.parent / ".venv-peers/bin/python"
PAPER_CORPUS = ("ncbi/train.tsv", "wnut17/wnut17train.conll", "conllpp/conllpp_train.txt", "bc5cdr/train.tsv")
TRAINING_ENCODER, TRAINING_SENTENCE_COUNT, BATCH_SIZE = "distilbert/distilroberta-base", 96, 16
SEARCH_ENCODER, SEARCH_LAYER = "sentence-transformers/all-MiniLM-L6-v2", 6
QUERY_COUNT, PASSAGE_COUNT, PEER_QUERY_COUNT, PEER_PASSAGE_COUNT = 256, 4096, 32, 256

RateFunction = Callable[[], float]


def run_peer(script_name: str, *arguments: object) -> float:
    command = [PEER_PYTHON, BENCHMARK_DIRECTORY / "peers" / script_name, *map(str, arguments)]
    return float(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()[-1])


def prepare_training(data_directory: Path, work_directory: Path) -> tuple[RateFunction, RateFunction]:
    blocks = (data_directory / "ncbi/train.tsv").read_text().strip().split("\n\n")
    path = work_directory / "train.tsv"
    path.write_text("\n\n".join(random.Random(0).sample(blocks, TRAINING_SENTENCE_COUNT)) + "\n")

    def measure_sidelight() -> float:
        settings = {"encoder": TRAINING_ENCODER, "epochs": 2, "batch_size": BATCH_SIZE, "device": "cpu"}
        tagger = train_tagger(path, dev=path, output_directory=work_directory / "model", overwrite=True, **settings)
        return TRAINING_SENTENCE_COUNT / tagger.model.summary["history"][1]["seconds"]

    def measure_flair() -> float:
        return TRAINING_SENTENCE_COUNT / run_peer(
            "flair_training.py", resolve_checkpoint(TRAINING_ENCODER), path, BATCH_SIZE
        )

    return measure_sidelight, measure_flair


def prepare_search(data_directory: Path, work_directory: Path) -> tuple[RateFunction, RateFunction]:
    def sample_texts(names: tuple[str, ...], count: int) -> list[str]:
        passages = read_passages([data_directory / name for name in names], ReadOptions())
        return random.Random(0).sample(sorted({passage.text for passage in passages}), count)

    passages = sample_texts(PAPER_CORPUS, PASSAGE_COUNT)
    queries = sample_texts(("ncbi/devel.tsv", "wnut17/emerging.dev.conll"), QUERY_COUNT)
    (work_directory / "corpus.txt").write_text("\n".join(passages))
    build_index(
        [work_directory / "corpus.txt"], work_directory / "index", retrieval_encoder=SEARCH_ENCODER, device="cpu"
    )
    searcher = open_searcher(work_directory / "index", exact=True, device="cpu")
    pairs_path = work_directory / "pairs.json"
    pairs_path.write_text(json.dumps([queries[:PEER_QUERY_COUNT], passages[:PEER_PASSAGE_COUNT]]))

    def measure_sidelight() -> float:
        start_time = time.perf_counter()
        searcher.find_hits(queries, 1)
        return QUERY_COUNT * PASSAGE_COUNT / (time.perf_counter() - start_time)

    def measure_bert_score() -> float:
        seconds = run_peer("bert_score_search.py", resolve_checkpoint(SEARCH_ENCODER), SEARCH_LAYER, pairs_path)
        return PEER_QUERY_COUNT * PEER_PASSAGE_COUNT / seconds

    return measure_sidelight, measure_bert_score


def run_benchmarks() -> None:
    tasks = {
        "training": (prepare_training, "sentences/s", "Flair"),
        "search": (prepare_search, "pairs/s", "bert-score"),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="holds ncbi/, wnut17/, conllpp/ and bc5cdr/")
    parser.add_argument("--only", choices=tasks)
    parser.add_argument("--rounds", type=int, default=2)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else tasks:
        prepare_task, unit, peer_name = tasks[name]
        with TemporaryDirectory() as directory:
            functions = prepare_task(arguments.data_directory, Path(directory))
            rounds = [[measure_rate() for measure_rate in functions] for _ in range(arguments.rounds)]
        rate, peer_rate = map(statistics.median, zip(*rounds, strict=True))
        ratios = ", ".join(f"{ours / theirs:.2f}" for ours, theirs in rounds)
        print(
            f"{name}: {rate:,.1f} {unit}, {peer_name} {peer_rate:,.1f}; ratio {rate / peer_rate:.2f} ({ratios})",
            flush=True,
        )


if __name__ == "__main__":
    run_benchmarks()
