"""Distillation from files to a saved student."""

import logging
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from sidelight.artifacts.job import (
    check_job_directory,
    check_outside_inputs,
    is_job_finished,
    read_job_inputs,
    run_job,
)
from sidelight.artifacts.manifest import compute_json_checksum
from sidelight.datasets.resolution import resolve_dev_path
from sidelight.document import Document
from sidelight.encoder.defaults import check_vocabulary, sample_evenly, select_default_encoders
from sidelight.encoder.hardware import select_hardware
from sidelight.errors import SidelightError
from sidelight.formats import ReadOptions, read_documents
from sidelight.inference.loading import PathArgument, PathsArgument, list_paths, load_tagger
from sidelight.inference.model import Model
from sidelight.inference.model_card import format_save_notice, write_model_card
from sidelight.inference.tagger import Tagger
from sidelight.retrieval.corpus import read_corpus
from sidelight.retrieval.indexing import compute_corpus_checksum
from sidelight.training.config import TrainingConfig, build_config
from sidelight.training.dataset import Dataset, compute_data_checksum, read_dataset
from sidelight.training.distillation.comparison import ModelFigures, measure_tagger
from sidelight.training.distillation.labelling import build_student_examples
from sidelight.training.distillation.student import StudentJob
from sidelight.training.distillation.transfer_set import TransferSet, sample_passages
from sidelight.training.initialization import create_untrained_model

logger = logging.getLogger(__name__)

_LABELLING_TIME_SHARE = 0.3
_MIN_TRAINING_TIME_SHARE = 0.3
_COMPARISON_TIME_SHARE = 0.05
_GAZETTEER_INPUT = "the student's gazetteer"


@dataclass(frozen=True)
class DistillationResult:
    """`tagger` is the student."""

    tagger: Tagger
    teacher: ModelFigures
    student: ModelFigures


def distill_tagger(
    model: PathArgument,
    *,
    corpus: PathsArgument,
    output_directory: PathArgument,
    train: PathsArgument = (),
    dev: PathArgument | None = None,
    gazetteer: PathsArgument = (),
    minutes: float = 30,
    selection: str = "ranked",
    config: PathArgument | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    precision: str = "auto",
    allow_pickle: bool = False,
    read_options: ReadOptions | None = None,
    **settings: Any,
) -> DistillationResult:
    """Train a small student on the passages of `corpus` as the teacher `model` labels them, then on `train`.

    Args:
        gazetteer: Name lists that the teacher uses, in addition to its own. The student stores both.
        minutes: The time budget.
        selection: "ranked" or "random", the order in which passages are labelled.
        settings: Keys of `TrainingConfig`, such as `encoder` and `seed`. They override the TOML file `config`.
    """
    start_time, directory, options = time.monotonic(), Path(output_directory), read_options or ReadOptions()
    file_options, corpus_paths = ReadOptions(encoding=options.encoding), list_paths(corpus)
    _check_arguments(corpus_paths, minutes, selection)
    given_config, seconds = build_config(Path(config) if config else None, settings), 60 * minutes
    check_outside_inputs(directory, [Path(model), *corpus_paths])
    check_job_directory(directory, "model", resume=resume, overwrite=overwrite or resume)
    teacher = load_tagger(
        model,
        gazetteer=gazetteer,
        device=device,
        precision=precision,
        allow_pickle=allow_pickle,
        read_options=replace(file_options, label_map=options.label_map),
    )
    dataset = _read_gold_data(list_paths(train), Path(dev) if dev else None, options, given_config.seed, teacher)
    inputs = {
        "the teacher": teacher.fingerprint,
        "the training data": compute_data_checksum(dataset.train),
        "the dev data": compute_data_checksum(dataset.dev),
        "the corpus": compute_corpus_checksum(corpus_paths),
        "minutes": minutes,
        "selection": selection,
        **given_config.model_dump(exclude={"checkpoint_interval_seconds"}, exclude_unset=True),
    }
    labelling_seconds = _LABELLING_TIME_SHARE * seconds
    pool, held_out_texts = sample_passages(
        read_corpus(corpus_paths, file_options), dataset, labelling_seconds, given_config.seed
    )
    student = _create_student(teacher.model, given_config, pool, allow_pickle)
    stored_inputs = read_job_inputs(directory) if resume else None
    if stored_inputs is None or _GAZETTEER_INPUT in stored_inputs:  # 0.3.0 trained students without a gazetteer.
        student = _copy_gazetteer(teacher.model, student)
        job_inputs = inputs | {_GAZETTEER_INPUT: len(student.gazetteer)}
    else:
        job_inputs = inputs
    teacher_figures, teacher_output = measure_tagger(teacher, dataset.dev, held_out_texts)
    if not (resume and is_job_finished(directory, inputs)):
        with run_job(directory, "model", job_inputs, resume=resume, overwrite=overwrite) as checkpoint_directory:
            gold_sentences = map(dataset.segmenter.split_sentences, dataset.train or dataset.dev)
            gold_texts = [sentence.text for sentences in gold_sentences for sentence in sentences]
            transfer_set = TransferSet(teacher, pool, gold_texts, selection == "ranked", given_config.seed)
            chunks = transfer_set.label_chunks(labelling_seconds, checkpoint_directory)
            if not any(document.entities for chunk in chunks for document in chunk.documents):
                raise SidelightError("The teacher finds no entity in the corpus. Give text on the teacher's subject.")
            examples = [example for chunk in chunks for example in build_student_examples(chunk, student)]
            spent_seconds = max(time.monotonic() - start_time, sum(chunk.seconds for chunk in chunks))
            remaining_seconds = (1 - _COMPARISON_TIME_SHARE) * seconds - spent_seconds
            job = StudentJob(student, dataset, given_config, select_hardware(device, precision), checkpoint_directory)
            student = job.train_student(examples, max(remaining_seconds, _MIN_TRAINING_TIME_SHARE * seconds))
            student.save(directory, compute_json_checksum(inputs))
            write_model_card(student, directory)
        logger.info(format_save_notice(student, directory))
    tagger = load_tagger(directory, device=device, precision=precision)
    student_figures, _ = measure_tagger(tagger, dataset.dev, held_out_texts, teacher_output)
    return DistillationResult(tagger, teacher_figures, student_figures)


def _check_arguments(corpus_paths: list[Path], minutes: float, selection: str) -> None:
    if not corpus_paths:
        raise SidelightError("distill needs text for the teacher to label. Add --corpus FILE.")
    if not 0 < minutes < float("inf"):
        raise SidelightError(f"--minutes {minutes} is not valid. Give a positive number.")
    if selection not in ("ranked", "random"):
        raise SidelightError(f"--selection {selection} is unknown. Use ranked or random.")


def _read_gold_data(
    train_paths: list[Path], dev_path: Path | None, options: ReadOptions, seed: int, teacher: Tagger
) -> Dataset:
    dev_path = resolve_dev_path(train_paths, dev_path)
    if not train_paths:
        return Dataset([], list(read_documents(dev_path, options)) if dev_path else [], teacher.model.segmenter)
    dataset = read_dataset(train_paths, dev_path, options, seed)
    if unknown_labels := sorted(set(dataset.labels) - set(teacher.model.tag_set.labels)):
        raise SidelightError(
            f"--train has the labels {', '.join(unknown_labels)}, which the teacher lacks; it has "
            f"{', '.join(teacher.model.tag_set.labels)}. Rename them with --label-map, or use train --init-from first."
        )
    return dataset


def _copy_gazetteer(teacher: Model, student: Model) -> Model:
    """A lookup costs little time, and supplies the names that no labelled passage contains."""
    settings = replace(student.settings, has_gazetteer_flags=bool(teacher.gazetteer))
    return replace(student, gazetteer=teacher.gazetteer, settings=settings)


def _create_student(teacher: Model, config: TrainingConfig, texts: list[str], allow_pickle: bool) -> Model:
    """The student has the teacher's tags and transitions, so equal emissions give equal marginals."""
    name = config.encoder or select_default_encoders(texts).student
    student = create_untrained_model(name, teacher.tag_set, config, allow_pickle)
    sentences = [item for text in sample_evenly(texts) for item in teacher.segmenter.split_sentences(Document(text))]
    check_vocabulary(student.summary["encoder"], student.feature_builder.aligner, sentences)
    with torch.no_grad():
        student.network.crf.transitions.copy_(teacher.network.crf.transitions)
    return replace(student, segmenter=teacher.segmenter, summary=student.summary | {"sentence_count": 0})
