"""Training without context, against Flair and a tuned Hugging Face Trainer, at the same batch size."""

import random
from argparse import Namespace
from pathlib import Path

from sections.machine import FLOAT_PRECISION
from sections.processes import measure_peer_seconds
from sidelight import train_tagger
from sidelight.encoder.checkpoint import resolve_checkpoint

ENCODER, BATCH_SIZE = "distilbert/distilroberta-base", 16


def run_training(options: Namespace, work_directory: Path) -> None:
    blocks = (options.data_directory / "ncbi/train.tsv").read_text().strip().split("\n\n")
    blocks = random.Random(0).sample(blocks, options.training_sentences)
    path, dev_path = work_directory / "train.tsv", work_directory / "dev.tsv"
    path.write_text("\n\n".join(blocks) + "\n")
    dev_path.write_text("\n\n".join(blocks[:BATCH_SIZE]) + "\n")
    arguments = resolve_checkpoint(ENCODER), path, BATCH_SIZE
    peer_commands = {
        "Flair": ("flair_training.py", *arguments),
        "Trainer": ("trainer_training.py", *arguments, FLOAT_PRECISION),
        "Trainer, word embeddings frozen": ("trainer_training.py", *arguments, FLOAT_PRECISION, "frozen"),
    }
    settings = {"encoder": ENCODER, "epochs": 2, "batch_size": BATCH_SIZE, "device": "cpu", "overwrite": True}
    for _ in range(options.training_rounds):
        tagger = train_tagger(path, dev=dev_path, output_directory=work_directory / "model", **settings)
        seconds = tagger.model.summary["history"][1]["seconds"]
        print(f"Sidelight: {len(blocks) / seconds:.1f} sentences/s in the second epoch")
        for name, command in peer_commands.items():
            peer_seconds = measure_peer_seconds(*command)
            print(f"{name}: {len(blocks) / peer_seconds:.1f} sentences/s; ratio {peer_seconds / seconds:.2f}")
