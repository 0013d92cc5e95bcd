"""Train and score the runs of accuracy.toml. It is resumable: each finished run leaves a JSON file in --output."""

import argparse
import json
import multiprocessing
import random
import tomllib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

import sidelight
from sidelight.artifacts.job import run_job
from sidelight.artifacts.manifest import write_json
from sidelight.encoder.hardware import select_hardware
from sidelight.formats.records import build_record
from sidelight.inference.model import Model
from sidelight.retrieval.retriever import Retriever
from sidelight.training.calibration import calibrate_model
from sidelight.training.config import TrainingConfig
from sidelight.training.dataset import read_dataset
from sidelight.training.recipe import select_retrieval
from sidelight.training.train import TrainingJob
from sidelight.training.validation import Validator

DEFAULT_ENCODER = "distilbert/distilroberta-base"


def write_documents(path: Path, documents: list[sidelight.Document]) -> Path:
    path.write_text("".join(json.dumps(build_record(document)) + "\n" for document in documents))
    return path


def prepare_splits(dataset: dict[str, Any], data_directory: Path, directory: Path) -> dict[str, Path]:
    """Return the split files. `all` is divided 80/10/10 and `train_count` is sampled, both with seed 0."""
    paths = {name: data_directory / value for name, value in dataset.items() if isinstance(value, str)}
    if "train_count" in dataset:
        documents = random.Random(0).sample(list(sidelight.read_documents(paths["train"])), dataset["train_count"])
        paths["train"] = write_documents(directory / "train.jsonl", documents)
    if "all" in paths:
        documents = list(sidelight.read_documents(paths.pop("all")))
        random.Random(0).shuffle(documents)
        count = len(documents) // 10
        splits = {"test": documents[:count], "dev": documents[count : 2 * count], "train": documents[2 * count :]}
        paths = {name: write_documents(directory / f"{name}.jsonl", split) for name, split in splits.items()}
    return paths


def measure_f1(tagger: sidelight.Tagger, path: Path, label: str | None = None) -> float:
    gold = list(sidelight.read_documents(path, sidelight.ReadOptions(label_map={"*": label} if label else {})))
    return round(100 * sidelight.score_documents(gold, tagger.tag_documents(gold)).micro.f1, 2)


def write_names(gold_path: Path, path: Path) -> Path:
    """Write the names of `gold_path` as a gazetteer, with 200 of its ordinary words under random labels."""
    documents, generator = list(sidelight.read_documents(gold_path)), random.Random(0)
    names = sorted({(entity.text, entity.label) for document in documents for entity in document.entities})
    name_words = {word.lower() for name, _ in names for word in name.split()}
    words = {word for document in documents for word in document.text.split() if word.isalpha() and word.islower()}
    distractors = [(word, generator.choice(names)[1]) for word in generator.sample(sorted(words - name_words), 200)]
    path.write_text("".join(f"{name}\t{label}\n" for name, label in names + distractors))
    return path


def attach_corpus(source: Path, destination: Path, paths: dict[str, Path], corpus: list[Path]) -> sidelight.Tagger:
    """Return what training with `corpus` gives. At context_dropout 1 it changes no weight of `source`."""
    hardware = select_hardware("auto", "auto")
    model = Model.load(source, hardware)
    model.network.to(hardware.device)
    config = TrainingConfig(**model.summary["config"] | {"context_dropout": 1})
    dataset = read_dataset([paths["train"]], paths["dev"], sidelight.ReadOptions(), config.seed)
    model = replace(model, retriever=Retriever(select_retrieval(config, dataset, has_corpus=True)))
    with run_job(destination, "model", {}, resume=False, overwrite=True) as checkpoint_directory:
        job = TrainingJob(config, hardware, checkpoint_directory)
        model, dataset = job.fit_retrieval(model, dataset, corpus, sidelight.ReadOptions())
        calibrate_model(model, Validator(dataset.dev, model, hardware), config).save(destination)
    return sidelight.load_tagger(destination)


def execute_run(plan: dict[str, Any], data_directory: Path, output_directory: Path, run: tuple[str, int]) -> Path:
    """Print the result of `run`, and return its model's directory."""
    name, seed = run
    directory = output_directory / f"{name}-{seed}"
    directory.mkdir(parents=True, exist_ok=True)
    result_path = directory / "result.json"
    with FileLock(directory / "run.lock"):  # Another worker may need this run as its teacher or for its weights.
        if not result_path.exists():
            write_json(result_path, measure_run(plan, data_directory, directory, run))
    print(json.dumps(json.loads(result_path.read_text())), flush=True)
    return directory / "model"


def measure_run(plan: dict[str, Any], data_directory: Path, directory: Path, run: tuple[str, int]) -> dict[str, Any]:
    (name, seed), output_directory = run, directory.parent
    settings = {"encoder": DEFAULT_ENCODER, **plan["runs"][name], "seed": seed}
    settings.pop("seeds", None)
    has_names_at_tag_time, added_corpora = settings.pop("names_at_tag_time", False), settings.pop("added", [])
    paths = prepare_splits(plan["datasets"][settings.pop("dataset")], data_directory, directory)
    settings["corpus"] = [data_directory / path for path in plan["corpora"].get(settings.get("corpus"), [])]
    if "gazetteer" in settings:
        settings["gazetteer"] = data_directory / settings["gazetteer"]
    comparison = {}
    if weights_run := settings.get("weights"):
        source = execute_run(plan, data_directory, output_directory, (weights_run, seed))
        tagger = attach_corpus(source, directory / "model", paths, settings["corpus"])
    elif teacher := settings.pop("teacher", None):
        if teacher in plan["runs"]:
            teacher = execute_run(plan, data_directory, output_directory, (teacher, seed))
        settings |= {"train": paths.get("train", ()), "dev": paths["dev"], "output_directory": directory / "model"}
        distillation = sidelight.distill_tagger(teacher, resume=True, **settings)
        tagger = distillation.tagger
        comparison = {"teacher": asdict(distillation.teacher), "student": asdict(distillation.student)}
    else:
        tagger = sidelight.train_tagger(
            paths["train"], dev=paths["dev"], output_directory=directory / "model", resume=True, **settings
        )
    retriever, summary = tagger.model.retriever, tagger.model.summary
    result = {
        "run": name,
        "seed": seed,
        **{key: round(100 * value, 2) for key, value in summary.items() if key.startswith("dev_f1")},
        "test": measure_f1(tagger, paths["test"]),
        "keeps_corpus": bool(retriever.corpus),
        "restores_case": retriever.settings.restore_case,
        **comparison,
    }
    for corpus_name in added_corpora if seed == 0 else ():
        corpus = [data_directory / path for path in plan["corpora"][corpus_name]]
        added_tagger = sidelight.load_tagger(directory / "model", corpus=corpus)
        result[f"test_with_{corpus_name}_added"] = measure_f1(added_tagger, paths["test"])
    if has_names_at_tag_time:
        names_path = write_names(paths["test"], directory / "names.tsv")
        named_tagger = sidelight.load_tagger(directory / "model", gazetteer=names_path)
        result["test_with_names"] = measure_f1(named_tagger, paths["test"])
    if "raw_test" in paths:
        result["raw_test"] = measure_f1(tagger, paths["raw_test"], tagger.labels[0])
    if retriever.corpus and "retrieval" not in settings and seed == 0:
        sidelight.export_model(directory / "model", directory / "exported", without_corpus=True, overwrite=True)
        result["test_after_export"] = measure_f1(sidelight.load_tagger(directory / "exported"), paths["test"])
    return result


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="holds datasets/, corpora/ and gazetteers/")
    parser.add_argument("runs", nargs="*", help="default: all")
    parser.add_argument("--plan", type=Path, default=Path(__file__).with_suffix(".toml"))
    parser.add_argument("--output", type=Path, default=Path("runs"))
    parser.add_argument("--workers", type=int, default=1, help="concurrent runs; several can share one GPU")
    parser.add_argument("--seeds", type=int, nargs="+", help="default: those of each run")
    arguments = parser.parse_args()
    plan = tomllib.loads(arguments.plan.read_text())
    runs = [
        (name, seed)
        for name in arguments.runs or plan["runs"]
        for seed in arguments.seeds or plan["runs"][name].get("seeds", [0])
    ]
    with ProcessPoolExecutor(arguments.workers, multiprocessing.get_context("spawn")) as executor:
        list(executor.map(partial(execute_run, plan, arguments.data_directory, arguments.output), runs))


if __name__ == "__main__":
    run_benchmark()
