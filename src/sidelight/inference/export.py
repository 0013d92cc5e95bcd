"""Copies of a model, with or without the user's text."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from sidelight.artifacts.job import check_outside_inputs, run_job
from sidelight.artifacts.manifest import MANIFEST_NAME, link_files, read_manifest
from sidelight.encoder.checkpoint import list_checkpoint_files, resolve_checkpoint
from sidelight.encoder.hardware import select_hardware
from sidelight.gazetteer import Gazetteer
from sidelight.inference.hub import list_model_files
from sidelight.inference.loading import PathArgument, find_saved_model
from sidelight.inference.model import Model
from sidelight.inference.model_card import write_model_card
from sidelight.retrieval.corpus import Corpus


def remove_user_text(model: Model) -> Model:
    """Return `model` without passages, n-grams, names, paths, or hashes of any of them."""
    retriever = model.retriever
    retriever = replace(retriever, corpus=Corpus(), prior=retriever.prior.remove_lexicon(), language_model=None)
    return replace(model, retriever=retriever, gazetteer=Gazetteer(), training_links=[], training_record=None)


def export_model(
    model: PathArgument, output_directory: PathArgument, *, without_corpus: bool = False, overwrite: bool = False
) -> Model:
    """Copy the saved model `model`. With `without_corpus`, the copy holds none of the user's text."""
    source, destination = find_saved_model(os.fspath(model)) or Path(model), Path(output_directory)
    check_outside_inputs(destination, [source])
    loaded = Model.load(source, select_hardware("cpu", "fp32"))
    exported = remove_user_text(loaded) if without_corpus else loaded
    with run_job(destination, "model", {"export": without_corpus}, resume=not overwrite, overwrite=overwrite):
        exported.save(destination)
        write_model_card(exported, destination)
    return exported


def copy_model_files(name: str, destination: Path) -> None:
    """Copy a saved model or a checkpoint without loading it. The immutable parts of a saved model are hard-linked."""
    if source := find_saved_model(name):
        read_manifest(source, "model")
        for path in list_model_files(source):
            link_files(path, destination / path.relative_to(source))
        copied_paths = [source / MANIFEST_NAME, *source.glob("README.md")]
    else:
        copied_paths = list_checkpoint_files(resolve_checkpoint(name))
    destination.mkdir(parents=True, exist_ok=True)
    for path in copied_paths:
        shutil.copyfile(path, destination / path.name)
