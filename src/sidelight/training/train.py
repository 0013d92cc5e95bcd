"""Training from files to a saved model."""

import logging
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from sidelight.artifacts.job import check_job_directory, check_outside_inputs, is_job_finished, run_job
from sidelight.artifacts.manifest import compute_json_checksum
from sidelight.encoder.checkpoint import compute_checkpoint_checksum, get_public_name, resolve_checkpoint
from sidelight.encoder.defaults import check_vocabulary, select_default_encoders
from sidelight.encoder.hardware import Hardware, select_hardware
from sidelight.encoder.loading import load_pretrained_encoder
from sidelight.features.flags import count_flags
from sidelight.formats import ReadOptions
from sidelight.gazetteer import Gazetteer, collect_training_links, read_gazetteer
from sidelight.inference.loading import PathArgument, PathsArgument, list_paths, load_tagger, warn_about_unknown_labels
from sidelight.inference.model import Model, ModelSettings
from sidelight.inference.model_card import describe_stored_text, write_model_card
from sidelight.inference.tagger import Tagger
from sidelight.inference.training_record import TrainingRecord
from sidelight.network.network import Network
from sidelight.network.tag_set import TagSet
from sidelight.retrieval.corpus import Corpus, open_shards, read_corpus
from sidelight.retrieval.indexing import compute_corpus_checksum, select_token_encoder
from sidelight.retrieval.retriever import Retriever
from sidelight.retrieval.settings import VECTOR_METHODS
from sidelight.training.config import TrainingConfig, build_config
from sidelight.training.contexts import attach_dataset_contexts, fit_retriever
from sidelight.training.dataset import MIN_DEV_ENTITY_COUNT, Dataset, compute_data_checksum, read_dataset
from sidelight.training.examples import build_examples
from sidelight.training.loop import Trainer
from sidelight.training.objective import Objective
from sidelight.training.recipe import fill_defaults, select_retrieval
from sidelight.training.validation import Validator

logger = logging.getLogger(__name__)


def train_tagger(
    train: PathsArgument,
    *,
    output_directory: PathArgument,
    dev: PathArgument | None = None,
    corpus: PathsArgument = (),
    gazetteer: PathsArgument = (),
    config: PathArgument | None = None,
    resume: bool = False,
    overwrite: bool = False,
    device: str = "auto",
    precision: str = "auto",
    allow_pickle: bool = False,
    read_options: ReadOptions | None = None,
    **settings: Any,
) -> Tagger:
    """Train a tagger, save it to `output_directory`, and return it.

    Args:
        train: One or more annotated files.
        dev: An annotated file that selects the epoch. By default, a tenth of the training documents is held out.
        corpus: Text files, datasets and indexes to retrieve contexts from.
        gazetteer: Lists of entity names.
        config: A TOML file with the keys of `TrainingConfig`.
        settings: Keys of `TrainingConfig`, such as `encoder`, `retrieval` and `epochs`. They override `config`.
    """
    directory, options = Path(output_directory), read_options or ReadOptions()
    file_options = ReadOptions(encoding=options.encoding, label_map=options.label_map)
    given_config = build_config(Path(config) if config else None, settings)
    hardware = select_hardware(device, precision)
    check_job_directory(directory, "model", resume=resume, overwrite=overwrite or resume)
    dataset = read_dataset(list_paths(train), Path(dev) if dev else None, options, given_config.seed)
    corpus_paths = list_paths(corpus)
    check_outside_inputs(directory, corpus_paths)
    corpus_checksum = compute_corpus_checksum(corpus_paths)
    names = read_gazetteer(list_paths(gazetteer), file_options) if gazetteer else Gazetteer()
    model = create_model(dataset, given_config, names, corpus_paths, hardware, allow_pickle)
    full_config = fill_defaults(
        given_config, len(dataset.sentences), model.network.encoder, model.retriever.settings.method
    )
    inputs = {
        "the training data": compute_data_checksum(dataset.train),
        "the dev data": compute_data_checksum(dataset.dev),
        "the corpus": corpus_checksum,
        "the encoder's files": compute_checkpoint_checksum(model.encoder_directory),
        "the gazetteer": compute_json_checksum(names.entries),
        **full_config.model_dump(exclude={"checkpoint_interval_seconds"}),
    }
    if not (resume and is_job_finished(directory, inputs)):
        with run_job(directory, "model", inputs, resume=resume, overwrite=overwrite) as checkpoint_directory:
            job = TrainingJob(full_config, hardware, checkpoint_directory)
            model = job.fit_model(*job.fit_retrieval(model, dataset, corpus_paths, file_options))
            model.save(directory, compute_json_checksum(inputs))
            write_model_card(model, directory)
        logger.info(
            "Saved to %s. Your text in it:\n%s",
            directory,
            "\n".join(f"  {line}" for line in describe_stored_text(model)),
        )
    del model
    return load_tagger(directory, device=device, precision=precision)


def create_model(
    dataset: Dataset,
    config: TrainingConfig,
    gazetteer: Gazetteer,
    corpus_paths: list[Path],
    hardware: Hardware,
    allow_pickle: bool,
) -> Model:
    """Return an untrained model whose retriever has no corpus yet. Every encoder is loaded and checked here."""
    sentences = dataset.sentences
    retrieval = select_retrieval(config, dataset, bool(corpus_paths))
    name = config.encoder or select_default_encoders([sentence.text for sentence in sentences]).tagging
    encoder_directory = resolve_checkpoint(os.fspath(name), allow_pickle)
    token_encoder = None
    if retrieval.method in VECTOR_METHODS:
        token_encoder = select_token_encoder(
            config.retrieval_encoder, config.retrieval_layer, corpus_paths, sentences, hardware, allow_pickle
        )
    tag_set = TagSet.from_labels(dataset.labels, config.tag_scheme)
    warn_about_unknown_labels(gazetteer, tag_set.labels)
    torch.manual_seed(config.seed)
    model = Model(
        Network(load_pretrained_encoder(encoder_directory), tag_set, count_flags(tag_set.labels)),
        encoder_directory,
        dataset.segmenter,
        Retriever(retrieval, token_encoder=token_encoder),
        gazetteer,
        ModelSettings(has_corpus_flags=retrieval.method == "bm25", has_gazetteer_flags=bool(gazetteer)),
        collect_training_links(dataset.train),
        TrainingRecord.from_documents(dataset.train),
        {"encoder": get_public_name(name), "sentence_count": len(sentences)},
    )
    check_vocabulary(name, model.feature_builder.aligner, sentences)
    return model


@dataclass(frozen=True)
class TrainingJob:
    config: TrainingConfig
    hardware: Hardware
    checkpoint_directory: Path

    def fit_retrieval(
        self, model: Model, dataset: Dataset, corpus_paths: list[Path], options: ReadOptions
    ) -> tuple[Model, Dataset]:
        """Return `model` with its corpus and fitted retriever, and `dataset` with its contexts."""
        settings, token_encoder = model.retriever.settings, model.retriever.token_encoder
        if settings.method == "none" and corpus_paths:
            logger.warning("--retrieval none does not use the corpus.")
            corpus_paths = []
        corpus = read_corpus(corpus_paths, replace(options, label_map={}), directory=self.checkpoint_directory)
        if token_encoder is not None:
            token_encoder.save(self.checkpoint_directory)
            token_encoder.encode_corpus(corpus, self.checkpoint_directory)
        # From here on, only the checkpoint's links are read, so the user's index may change during training.
        corpus = Corpus(open_shards(self.checkpoint_directory, [shard.name for shard in corpus.shards]))
        retriever, fold_retrievers = fit_retriever(dataset.train, settings, corpus, token_encoder)
        dataset = attach_dataset_contexts(dataset, retriever, fold_retrievers, self.checkpoint_directory)
        return replace(model, retriever=retriever), dataset

    def fit_model(self, model: Model, dataset: Dataset) -> Model:
        config = self.config
        logger.info(
            "Training %s on %s sentences: %d epochs, retrieval %s, %s in %s.",
            *(model.summary["encoder"], f"{len(dataset.sentences):,}", config.epochs, model.retriever.settings.method),
            *(self.hardware.device, self.hardware.precision),
        )
        if not dataset.can_select_settings:
            logger.info(
                "The dev set has fewer than %d entities, so the last epoch is kept and nothing is tuned.",
                MIN_DEV_ENTITY_COUNT,
            )
        validator = Validator(dataset.dev, model, self.hardware)
        trainer = Trainer(
            Objective(model, config, self.hardware), validator, dataset.can_select_settings, self.checkpoint_directory
        )
        progress = trainer.train(build_examples(dataset.train, model))
        summary = {
            "config": config.model_dump(exclude={"encoder", "retrieval_encoder"}),
            "best_epoch": progress.best_epoch,
            "history": [asdict(result) for result in progress.history],
            "dev_f1": progress.history[progress.best_epoch - 1].f1,
        }
        model = replace(model, summary=model.summary | summary)
        return self._calibrate_model(model, validator) if dataset.can_select_settings else model

    def _calibrate_model(self, model: Model, validator: Validator) -> Model:
        """Tune the entity bias with and without the corpus. With `auto`, drop a corpus that does not raise dev F1."""
        retriever = model.retriever
        full = validator.calibrate(True, self.config.tune_entity_bias)
        plain = validator.calibrate(False, self.config.tune_entity_bias) if retriever.corpus else full
        summary = {"dev_f1": full.f1, "dev_f1_without_corpus": plain.f1}
        comparison = f" with the corpus and {100 * plain.f1:.2f} without it" if retriever.corpus else ""
        logger.info("Kept epoch %d. Dev F1 is %.2f%s.", model.summary["best_epoch"], 100 * full.f1, comparison)
        if self.config.retrieval == "auto" and retriever.corpus and full.f1 <= plain.f1:
            logger.warning(
                "The corpus does not help on the dev set, so the model is saved without it and tags with no context."
            )
            retriever = replace(
                retriever, corpus=Corpus(), settings=replace(retriever.settings, document_mentions=0, neighbor_words=0)
            )
            summary["dev_f1"] = plain.f1
        settings = replace(model.settings, entity_bias=full.entity_bias, entity_bias_without_corpus=plain.entity_bias)
        return replace(model, retriever=retriever, settings=settings, summary=model.summary | summary)
