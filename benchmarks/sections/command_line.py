"""Whole processes: `--help`, one text from a cold start, and files."""

import json
import statistics
from argparse import Namespace
from pathlib import Path

from sections.processes import PEER_PYTHON, SIDELIGHT_COMMAND, run_process
from sections.runtimes import Runtimes
from sections.workloads import create_sample, read_text_groups

TEXT = "Angela Merkel visited the United Nations in New York on Monday."
PIPELINE_SCRIPT = """from transformers import pipeline
tagger = pipeline("ner", {directory!r}, aggregation_strategy="simple")
print(tagger({text!r}))"""


def run_cold_start(runtimes: Runtimes, options: Namespace, work_directory: Path) -> None:
    commands = [
        [*SIDELIGHT_COMMAND, "--help"],
        [*SIDELIGHT_COMMAND, "tag", runtimes.name, "--text", TEXT],
        [PEER_PYTHON, "-c", PIPELINE_SCRIPT.format(directory=str(runtimes.checkpoint_directory), text=TEXT)],
    ]
    _, *rounds = ([run_process(*command)[0] for command in commands] for _ in range(options.rounds + 1))
    help_seconds, seconds, peer_seconds = map(statistics.median, zip(*rounds, strict=True))
    print(f"--help: {help_seconds:.2f} s")
    print(f"tag --text: {seconds:.2f} s, pipeline script {peer_seconds:.2f} s; ratio {peer_seconds / seconds:.2f}")


def run_files(runtimes: Runtimes, options: Namespace, work_directory: Path) -> None:
    for workload in options.workloads:
        texts = read_text_groups(options.data_directory, workload, options.subwords * options.rounds)[0]
        path = work_directory / f"{workload}.jsonl"
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        seconds, _ = run_process(*SIDELIGHT_COMMAND, "tag", runtimes.name, path, "--output", f"{path}.tagged.jsonl")
        subword_count = sum(create_sample(texts, runtimes.model).subword_counts)
        print(f"tag {path.name}: {subword_count:,} subwords in {seconds:.1f} s, start-up included")
