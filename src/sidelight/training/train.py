"""Training from files to a saved model."""

import logging
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from sidelight.artifacts.job import check_job_directory, check_outside_inputs, is_job_finished, run_job
from sidelight.artifacts.manifest import compute_json_checksum
from sidelight.datasets import resolve_dev_path
from sidelight.encoder.checkpoint import compute_checkpoint_checksum
from sidelight.encoder.hardware import Hardware, select_hardware
from sidelight.formats import ReadOptions
from sidelight.gazetteer import Gazetteer, read_gazetteer
from sidelight.inference.loading import PathArgument, PathsArgument, list_paths, load_tagger
from sidelight.inference.model import Model
from sidelight.inference.model_card import format_save_notice, write_model_card
from sidelight.inference.tagger import Tagger
from sidelight.retrieval.corpus import Corpus, open_shards, read_corpus
from sidelight.retrieval.indexing import compute_corpus_checksum
from sidelight.retrieval.retriever import store_vectors
from sidelight.training.calibration import calibrate_model
from sidelight.training.config import TrainingConfig, build_config
from sidelight.training.contexts import attach_dataset_contexts, fit_retriever
from sidelight.training.continuation import build_continuation_examples, inherit_context_dropout
from sidelight.training.dataset import MIN_DEV_ENTITY_COUNT, Dataset, compute_data_checksum, read_dataset
from sidelight.training.examples import Example, build_examples, reduce_entity_free_examples
from sidelight.training.initialization import create_model, load_initial_model
from sidelight.training.loop import Trainer
from sidelight.training.migration import migrate_config
from sidelight.training.objective import Objective
from sidelight.training.recipe import fill_defaults
from sidelight.training.substitution import build_substituted_examples
from sidelight.training.validation import Validator

logger = logging.getLogger(__name__)


def train_tagger(
    train: PathsArgument,
    *,
    output_directory: PathArgument,
    dev: PathArgument | None = None,
    corpus: PathsArgument = (),
    gazetteer: PathsArgument = (),
    init_from: PathArgument | None = None,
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
        init_from: A model or a token-classification checkpoint to continue from, with its corpus and gazetteer.
        config: A TOML file with the keys of `TrainingConfig`.
        settings: Keys of `TrainingConfig`, such as `encoder`, `retrieval` and `epochs`. They override `config`.
    """
    directory, options = Path(output_directory), read_options or ReadOptions()
    file_options = ReadOptions(encoding=options.encoding, label_map=options.label_map)
    given_config = build_config(Path(config) if config else None, settings)
    given_config, unstored_keys = migrate_config(given_config, directory) if resume else (given_config, set())
    hardware = select_hardware(device, precision)
    check_job_directory(directory, "model", resume=resume, overwrite=overwrite or resume)
    train_paths = list_paths(train)
    dev_path = resolve_dev_path(train_paths, Path(dev) if dev else None)
    initial_model = (
        load_initial_model(os.fspath(init_from), given_config, hardware, allow_pickle) if init_from else None
    )
    given_config = inherit_context_dropout(given_config, initial_model) if initial_model else given_config
    seen_record = initial_model.training_record if initial_model else None
    dataset = read_dataset(train_paths, dev_path, options, given_config.seed, seen_record)
    corpus_paths = list_paths(corpus)
    check_outside_inputs(directory, corpus_paths + list_paths(init_from or ()))
    corpus_checksum = compute_corpus_checksum(corpus_paths)
    names = read_gazetteer(list_paths(gazetteer), file_options) if gazetteer else Gazetteer()
    model = create_model(dataset, given_config, names, corpus_paths, hardware, allow_pickle, initial_model)
    encoder, method = model.network.encoder, model.retriever.settings.method
    full_config = fill_defaults(given_config, len(dataset.sentences), encoder, method, dataset.dev_sentence_count)
    inputs = {
        "the training data": compute_data_checksum(dataset.train),
        "the dev data": compute_data_checksum(dataset.dev),
        "the corpus": corpus_checksum,
        "the encoder's files": compute_checkpoint_checksum(model.encoder_directory),
        "the gazetteer": compute_json_checksum(names.entries),
        **full_config.model_dump(exclude={"checkpoint_interval_seconds", *unstored_keys}),
    }
    if initial_model:
        inputs["the --init-from model"] = initial_model.encoder_directory.name
    if not (resume and is_job_finished(directory, inputs)):
        with run_job(directory, "model", inputs, resume=resume, overwrite=overwrite) as checkpoint_directory:
            job = TrainingJob(full_config, hardware, checkpoint_directory, initial_model)
            model = job.fit_model(*job.fit_retrieval(model, dataset, corpus_paths, file_options))
            model.save(directory, compute_json_checksum(inputs))
            write_model_card(model, directory)
        logger.info(format_save_notice(model, directory))
    del model, initial_model, encoder
    return load_tagger(directory, device=device, precision=precision)


@dataclass(frozen=True)
class TrainingJob:
    config: TrainingConfig
    hardware: Hardware
    checkpoint_directory: Path
    initial_model: Model | None = None

    def fit_retrieval(
        self, model: Model, dataset: Dataset, corpus_paths: list[Path], options: ReadOptions
    ) -> tuple[Model, Dataset]:
        """Return `model` with its corpus and fitted retriever, and `dataset` with its contexts."""
        settings, token_encoder = model.retriever.settings, model.retriever.token_encoder
        shards = model.retriever.corpus.shards
        if settings.method == "none" and (corpus_paths or shards):
            logger.warning("--retrieval none does not use the corpus.")
            corpus_paths, shards = [], []
        corpus = read_corpus(corpus_paths, replace(options, label_map={}), shards, self.checkpoint_directory)
        if token_encoder is not None:
            store_vectors(corpus, token_encoder, self.checkpoint_directory)
        # From here on, only the checkpoint's links are read, so the user's index may change during training.
        corpus = Corpus(open_shards(self.checkpoint_directory, [shard.name for shard in corpus.shards]))
        retriever, fold_retrievers = fit_retriever(
            dataset.train, settings, corpus, token_encoder, model.retriever.language_model
        )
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
        progress = trainer.train(self._build_examples(model, dataset))
        summary = {
            "config": config.model_dump(exclude={"encoder", "retrieval_encoder", "language_model"}),
            "best_epoch": progress.best_epoch,
            "history": [asdict(result) for result in progress.history],
            "dev_f1": progress.history[progress.best_epoch - 1].f1,
        }
        model = replace(model, summary=model.summary | summary)
        if not dataset.can_select_settings:
            return model
        logger.info("Kept epoch %d.", progress.best_epoch)
        return calibrate_model(model, validator, config, trainer.dev_emissions)

    def _build_examples(self, model: Model, dataset: Dataset) -> list[Example]:
        config, documents = self.config, dataset.train
        if self.initial_model:
            examples = build_continuation_examples(documents, model, self.initial_model, config.replay_share)
        else:
            share, epochs = config.name_substitution or 0, config.epochs or 1
            examples = build_examples(documents, model)
            examples += build_substituted_examples(documents, model, share, epochs, config.seed)
        return reduce_entity_free_examples(examples, model.tag_set, config.entity_free_share)
