"""The model at the start of training: a pretrained encoder, or a trained model."""

import os
from dataclasses import replace
from pathlib import Path

import torch

from sidelight.encoder.checkpoint import get_public_name, resolve_checkpoint
from sidelight.encoder.defaults import check_vocabulary, select_default_encoders
from sidelight.encoder.hardware import Hardware
from sidelight.encoder.loading import load_pretrained_encoder
from sidelight.encoder.tokenizer import load_tokenizer
from sidelight.errors import SidelightError
from sidelight.features.flags import count_flags
from sidelight.gazetteer import Gazetteer, collect_training_links
from sidelight.inference.loading import load_model, warn_about_unknown_labels
from sidelight.inference.model import Model, ModelSettings
from sidelight.inference.training_record import TrainingRecord
from sidelight.network.network import Network
from sidelight.network.tag_set import TagSet
from sidelight.retrieval.indexing import select_token_encoder
from sidelight.retrieval.language_model import load_causal_model
from sidelight.retrieval.retriever import Retriever
from sidelight.retrieval.settings import VECTOR_METHODS
from sidelight.training.config import TrainingConfig
from sidelight.training.continuation import copy_weights, extend_tag_set
from sidelight.training.dataset import Dataset
from sidelight.training.recipe import select_retrieval


def create_untrained_model(name: str, tag_set: TagSet, config: TrainingConfig, allow_pickle: bool) -> Model:
    """Return the encoder `name` with a new head. If its tokenizer removes letter case, flags carry it."""
    directory = resolve_checkpoint(os.fspath(name), allow_pickle)
    capitalized_ids, lowercase_ids = load_tokenizer(directory).encode_texts(["The", "the"])
    has_case_flags = config.case_flags and capitalized_ids == lowercase_ids
    torch.manual_seed(config.seed)
    network = Network(load_pretrained_encoder(directory), tag_set, count_flags(tag_set.labels, has_case_flags))
    settings = ModelSettings(has_case_flags=has_case_flags)
    return Model(network, directory, settings=settings, summary={"encoder": get_public_name(name)})


def load_initial_model(name: str, config: TrainingConfig, hardware: Hardware, allow_pickle: bool) -> Model:
    if config.encoder:
        raise SidelightError("--init-from continues with the model's own encoder. Remove --encoder.")
    model = load_model(name, hardware, allow_pickle)
    if model.network.encoder.has_classifier:
        raise SidelightError(f"The head of {name} cannot be extended. Train from its encoder: --encoder {name}")
    return replace(model, summary={"encoder": model.summary.get("encoder") or get_public_name(name)})


def _extend_model(model: Model, labels: list[str]) -> Model:
    tag_set = extend_tag_set(model.tag_set, labels)
    network = Network(model.network.encoder, tag_set, count_flags(tag_set.labels, model.settings.has_case_flags))
    copy_weights(model.network, network)
    return replace(model, network=network)


def create_model(
    dataset: Dataset,
    config: TrainingConfig,
    gazetteer: Gazetteer,
    corpus_paths: list[Path],
    hardware: Hardware,
    allow_pickle: bool,
    initial_model: Model | None = None,
) -> Model:
    """Return the model to train, whose retriever lacks `corpus_paths`. Every encoder is loaded and checked here."""
    sentences = dataset.sentences
    retriever = initial_model.retriever if initial_model else Retriever()
    retriever = replace(retriever, settings=replace(retriever.settings, restore_case=False))  # Selected on dev again.
    if not (retriever.corpus and config.retrieval in ("auto", retriever.settings.method)):
        settings = select_retrieval(config, dataset, bool(corpus_paths or retriever.corpus))
        retriever = Retriever(settings, retriever.corpus)
        if settings.method in VECTOR_METHODS:
            token_encoder = select_token_encoder(
                config.retrieval_encoder, config.retrieval_layer, corpus_paths, sentences, hardware, allow_pickle
            )
            retriever = replace(retriever, token_encoder=token_encoder)
        if settings.method == "bertscore-perplexity":
            language_model = load_causal_model(config.language_model, hardware, allow_pickle)
            retriever = replace(retriever, language_model=language_model)
    if initial_model:
        model = _extend_model(initial_model, dataset.labels)
    else:
        name = config.encoder or select_default_encoders([sentence.text for sentence in sentences]).tagging
        model = create_untrained_model(
            name, TagSet.from_labels(dataset.labels, config.tag_scheme), config, allow_pickle
        )
    warn_about_unknown_labels(gazetteer, model.tag_set.labels)
    gazetteer = model.gazetteer.merge(gazetteer)
    model = replace(
        record_training_data(model, dataset),
        retriever=retriever,
        gazetteer=gazetteer,
        settings=ModelSettings(retriever.settings.method == "bm25", bool(gazetteer), model.settings.has_case_flags),
    )
    check_vocabulary(model.summary["encoder"], model.feature_builder.aligner, sentences)
    return model


def record_training_data(model: Model, dataset: Dataset) -> Model:
    """Return `model` with the segmentation of `dataset`, and with its identifiers and hashes added to the model's."""
    links = {
        (link["text"], link["label"], link["kb_id"]): link
        for link in model.training_links + collect_training_links(dataset.train)
    }
    return replace(
        model,
        segmenter=dataset.segmenter,
        training_links=list(links.values()),
        training_record=TrainingRecord.from_documents(dataset.train).merge(model.training_record),
        summary=model.summary | {"sentence_count": len(dataset.sentences)},
    )
