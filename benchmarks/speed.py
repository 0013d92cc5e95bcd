"""Time Sidelight against its peers on the same work, alternating with them in one run. It needs a quiet Linux machine.

`make benchmark` installs the peers into .venv-peers and runs this script. A ratio above 1 favours Sidelight.
"""

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sections.command_line import run_cold_start, run_files
from sections.machine import describe_machine
from sections.runtimes import Runtimes
from sections.search import run_search
from sections.tagging import run_retrieval, run_sentence, run_tagging
from sections.training import run_training
from sections.workloads import WORKLOAD_FILES

MODEL_SECTIONS = {
    "tagging": run_tagging,
    "retrieval": run_retrieval,
    "sentence": run_sentence,
    "cold-start": run_cold_start,
    "files": run_files,
}
OTHER_SECTIONS = {"training": run_training, "search": run_search}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    sections = [*MODEL_SECTIONS, *OTHER_SECTIONS]
    parser.add_argument("data_directory", type=Path, help="holds the datasets; corpora/ is beside it")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections, help="the sections to run")
    parser.add_argument("--models", nargs="+", default=["dslim/bert-base-NER"], help="checkpoints or trained models")
    parser.add_argument("--student", help="a smaller model to time against the runtimes of the first model")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOAD_FILES, default=[*WORKLOAD_FILES], help="the texts")
    parser.add_argument("--subwords", type=int, default=2000, help="the approximate size of a workload in one round")
    parser.add_argument("--rounds", type=int, default=2, help="alternations, in all sections but training")
    parser.add_argument("--training-rounds", type=int, default=1, help="alternations in the training section")
    parser.add_argument("--training-sentences", type=int, default=96, help="the size of the training set")
    parser.add_argument("--passages", type=int, default=4096, help="the size of the corpus for exact search")
    return parser.parse_args()


def run_section(title: str, function: Callable, *arguments: object) -> None:
    print(f"\n## {title}")
    start_time = time.perf_counter()
    function(*arguments)
    print(f"The section took {time.perf_counter() - start_time:.0f} s.")


def run_benchmarks(options: argparse.Namespace, work_directory: Path) -> None:
    print(describe_machine())
    model_sections = [name for name in options.only if name in MODEL_SECTIONS]
    for index, model in enumerate(options.models if model_sections else []):
        (model_directory := work_directory / f"model-{index}").mkdir()
        with closing(Runtimes(model, options.data_directory, model_directory)) as runtimes:
            for name in model_sections:
                run_section(f"{name}: {model}", MODEL_SECTIONS[name], runtimes, options, model_directory)
    for name in options.only:
        if name in OTHER_SECTIONS:
            run_section(name, OTHER_SECTIONS[name], options, work_directory)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    with TemporaryDirectory() as directory:
        run_benchmarks(parse_options(), Path(directory))
