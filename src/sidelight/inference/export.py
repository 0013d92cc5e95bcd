"""Copies of a model, with or without the user's text."""

from dataclasses import replace
from pathlib import Path

from sidelight.artifacts.job import check_outside_inputs, run_job
from sidelight.encoder.hardware import select_hardware
from sidelight.gazetteer import Gazetteer
from sidelight.inference.loading import PathArgument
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
    """Copy the model directory `model`. With `without_corpus`, the copy holds none of the user's text."""
    source, destination = Path(model), Path(output_directory)
    check_outside_inputs(destination, [source])
    loaded = Model.load(source, select_hardware("cpu", "fp32"))
    exported = remove_user_text(loaded) if without_corpus else loaded
    with run_job(destination, "model", {"export": without_corpus}, resume=not overwrite, overwrite=overwrite):
        exported.save(destination)
        write_model_card(exported, destination)
    return exported
