"""Print the ratios of time and peak memory for ten times the input.

    python benchmarks/scaling.py [MODEL] [--megabytes 10]

Without MODEL, only reading and segmentation are measured. Each measurement runs in a new process, and its time
excludes imports and model loading. Peak memory is the process's resident set, so this needs Linux or macOS.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from sidelight.document import Document
from sidelight.formats import ReadOptions
from sidelight.formats.raw import read_text_documents
from sidelight.segmentation import Segmenter

ENGLISH_WORDS = "the a of in report said visited company river new old and with Berlin Canada Maria Lopez".split()
JAPANESE_WORDS = "東京 大阪 会社 研究 の に を は 新しい 訪問した データ 山田".split()


def generate_sentence(generator: random.Random) -> str:
    """Random sentences do not repeat, so no cache makes the larger input cheaper."""
    return f"The {' '.join(generator.choices(ENGLISH_WORDS, k=20))}."


CASES: dict[str, Callable[[random.Random], str]] = {
    "many documents": lambda generator: generate_sentence(generator) + "\n",
    "one line": lambda generator: generate_sentence(generator) + " ",
    "Japanese without punctuation": lambda generator: "".join(generator.choices(JAPANESE_WORDS, k=20)),
}


def write_input(path: Path, case_name: str, byte_count: int) -> None:
    generator = random.Random(0)
    with path.open("wb") as stream:
        while stream.tell() < byte_count:
            stream.write(CASES[case_name](generator).encode())


def load_pipeline(model: str | None) -> Callable[[Iterable[Document]], Iterable[object]]:
    if model is None:
        return lambda documents: map(Segmenter().split_sentences, documents)
    from sidelight.inference import load_tagger

    return load_tagger(model).tag_documents


def measure_pipeline(path: Path, model: str | None) -> tuple[float, float]:
    """Return seconds and peak megabytes."""
    pipeline = load_pipeline(model)
    list(pipeline([Document("Warm-up in Berlin."), Document("東京")]))
    start_time = time.perf_counter()
    for _ in pipeline(read_text_documents([path], ReadOptions(format="text", lines=True))):
        pass
    seconds = time.perf_counter() - start_time
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6


def measure_case(case_name: str, megabytes: float, model: str | None) -> tuple[float, float]:
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as directory, ProcessPoolExecutor(1, context) as executor:
        path = Path(directory) / "input.txt"
        write_input(path, case_name, round(megabytes * 1e6))
        return executor.submit(measure_pipeline, path, model).result()


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", nargs="?", help="a model directory or checkpoint")
    parser.add_argument("--megabytes", type=float, default=10, help="size of the larger input")
    parser.add_argument("--case", choices=list(CASES), action="append", help="default: all")
    arguments = parser.parse_args()
    print(
        f"| input, {arguments.megabytes / 10:g} MB and {arguments.megabytes:g} MB | seconds | ratio | peak MB | ratio |"
    )
    print("| --- | --- | --- | --- | --- |")
    for case_name in arguments.case or CASES:
        small_seconds, small_memory = measure_case(case_name, arguments.megabytes / 10, arguments.model)
        large_seconds, large_memory = measure_case(case_name, arguments.megabytes, arguments.model)
        time_cells = f"{small_seconds:.2f}, {large_seconds:.2f} | {large_seconds / small_seconds:.1f}"
        memory_cells = f"{small_memory:.0f}, {large_memory:.0f} | {large_memory / small_memory:.1f}"
        print(f"| {case_name} | {time_cells} | {memory_cells} |", flush=True)


if __name__ == "__main__":
    run_benchmark()
