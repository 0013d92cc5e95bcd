"""One run: training with one method and seed, then prediction of the test split. No model is kept."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import torch

from sidelight.document import Context, Document
from sidelight.encoder.hardware import Hardware
from sidelight.experiments.methods import SIMILARITY_METHODS, get_ranking_name
from sidelight.experiments.records import PlannedRun, Predictions, RunResult
from sidelight.experiments.retrieval_cache import RetrievalCache, load_token_encoder
from sidelight.experiments.settings import RESERVED_TRAINING_KEYS, StudySettings
from sidelight.experiments.splits import read_splits
from sidelight.formats import ReadOptions
from sidelight.gazetteer import Gazetteer
from sidelight.inference.model import Model
from sidelight.inference.tagger import Tagger
from sidelight.metrics import score_documents
from sidelight.retrieval.corpus import Corpus
from sidelight.retrieval.retriever import Retriever
from sidelight.retrieval.settings import RetrievalSettings
from sidelight.training.config import TrainingConfig
from sidelight.training.contexts import attach_dataset_contexts
from sidelight.training.initialization import create_model
from sidelight.training.recipe import fill_defaults
from sidelight.training.train import TrainingJob

_CHECKPOINT_INTERVAL_SECONDS = 300


@dataclass(frozen=True)
class _CachedRetriever(Retriever):
    contexts: Mapping[str, list[Context]] = field(default_factory=dict)

    def retrieve_contexts(self, texts: Sequence[str]) -> list[list[Context]]:
        return [self.contexts.get(text, []) if self.corpus else [] for text in texts]


def create_retriever(cache: RetrievalCache, method: str, alpha: float | None, seed: int) -> Retriever:
    """Return the retriever of one of the paper's methods, for the sentences of the dataset."""
    if method == "none":
        return Retriever()
    study_settings = cache.study.settings
    settings = RetrievalSettings("random", study_settings.top_k, seed=seed)
    settings = replace(settings, subword_budget=study_settings.training.subword_budget)
    if method not in SIMILARITY_METHODS:
        return Retriever(settings, cache.open_corpus())
    contexts = cache.read_contexts(get_ranking_name(method, alpha))
    return _CachedRetriever(replace(settings, method="bertscore"), cache.open_corpus(), contexts=contexts)


def build_training_config(settings: StudySettings, method: str, seed: int) -> TrainingConfig:
    """The paper's methods start without retrieval, and get their retriever from `create_retriever`."""
    values = {"checkpoint_interval_seconds": _CHECKPOINT_INTERVAL_SECONDS}
    values |= settings.training.model_dump(exclude_unset=True)
    if method != "cl-kl":
        values.pop("temperature", None)  # It would change the checksum of a run that does not use it.
    method_values = {"objective": "cl-kl"} if method == "cl-kl" else {}
    retrieval = "auto" if method == "default" else "none"
    return TrainingConfig.model_validate(
        {**values, **method_values, "seed": seed, "retrieval": retrieval, "evaluation_interval": 1}
    )


def _predict_entities(model: Model, documents: list[Document], hardware: Hardware) -> Predictions:
    tagger = Tagger(model, hardware, Gazetteer(), fingerprint="")
    predicted = list(tagger.tag_documents(replace(document, entities=()) for document in documents))
    gold_spans, predicted_spans = (
        [[(entity.start, entity.end, entity.label) for entity in document.entities] for document in part]
        for part in (documents, predicted)
    )
    counts = [
        (len(gold), len(spans), len(set(gold) & set(spans)))
        for gold, spans in zip(gold_spans, predicted_spans, strict=True)
    ]
    scores = score_documents(documents, predicted)
    return Predictions(micro_f1=scores.micro.f1, macro_f1=scores.macro.f1, counts=counts, entities=predicted_spans)


def _describe_hardware(hardware: Hardware) -> str:
    is_cuda = hardware.device.type == "cuda"
    name = torch.cuda.get_device_name(hardware.device) if is_cuda else hardware.device.type
    return f"{name}, {hardware.precision}, {torch.get_num_threads()} thread(s)"


def execute_run(cache: RetrievalCache, run: PlannedRun, result_path: Path, hardware: Hardware) -> None:
    load_token_encoder.cache_clear()
    study, splits, directory = cache.study, read_splits(cache.study.data), cache.directory / f"run-{run.key}"
    directory.mkdir(exist_ok=True)
    checkpoint = next(encoder for encoder in study.encoders if encoder.name == run.encoder)
    config = build_training_config(study.settings, run.method, run.seed)
    config = config.model_copy(update={"encoder": str(checkpoint.link_used_layers(directory / checkpoint.checksum))})
    dataset, corpus_paths = splits.dataset, [cache.index_directory] if run.method == "default" else []
    model = create_model(dataset, config, Gazetteer(), corpus_paths, hardware, study.allow_pickle)
    config = fill_defaults(config, len(dataset.sentences), model.network.encoder, model.retriever.settings.method)
    job = TrainingJob(config, hardware, directory)
    if corpus_paths:
        model, dataset = job.fit_retrieval(model, dataset, corpus_paths, ReadOptions())
    else:
        retriever = create_retriever(cache, run.method, run.alpha, run.seed)
        model, dataset = replace(model, retriever=retriever), attach_dataset_contexts(dataset, retriever, [retriever])
    model = job.fit_model(model, dataset)
    plain_model, history = replace(model, retriever=replace(model.retriever, corpus=Corpus())), model.summary["history"]
    RunResult(
        dev_f1=model.summary["dev_f1"] or 0,
        dev_curve=[result["f1"] or 0 for result in history],
        best_epoch=model.summary["best_epoch"],
        seconds=sum(result["seconds"] for result in history),
        has_corpus=bool(model.retriever.corpus),
        hardware=_describe_hardware(hardware),
        config=config.model_dump(exclude=set(RESERVED_TRAINING_KEYS), exclude_none=True),
        test=_predict_entities(model, splits.test, hardware),
        test_without_context=_predict_entities(plain_model, splits.test, hardware) if run.method == "cl-kl" else None,
    ).save(result_path)
    shutil.rmtree(directory, ignore_errors=True)
