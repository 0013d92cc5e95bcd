"""Resolution of a dataset's settings to files and checkpoints. Each error names its key."""

from dataclasses import dataclass
from pathlib import Path

from sidelight.artifacts.manifest import compute_json_checksum, list_files
from sidelight.datasets import DATASETS, parse_dataset_name, resolve_dataset_path
from sidelight.datasets.catalog import SPLITS
from sidelight.datasets.resolution import compute_sha256
from sidelight.encoder.defaults import select_default_encoders
from sidelight.errors import InputError, SidelightError
from sidelight.experiments.checkpoints import Checkpoint, describe_checkpoint
from sidelight.experiments.config import StudyConfig
from sidelight.experiments.methods import ALPHA_METHODS, SIMILARITY_METHODS
from sidelight.experiments.settings import StudySettings
from sidelight.experiments.splits import DataSource, read_splits
from sidelight.formats import ReadOptions
from sidelight.retrieval.indexing import compute_corpus_checksum
from sidelight.retrieval.language_model import KNESER_NEY
from sidelight.training.dataset import Dataset


@dataclass(frozen=True)
class Study:
    """One dataset with its corpus and checkpoints. `source` is the public dataset's name, if it is one."""

    name: str
    source: str | None
    settings: StudySettings
    data: DataSource
    corpus_paths: list[Path]
    corpus_key: str
    encoders: list[Checkpoint]
    retrieval_encoder: Checkpoint | None
    language_model: Checkpoint | None
    allow_pickle: bool


def resolve_study(config: StudyConfig, settings: StudySettings, allow_pickle: bool) -> Study:
    source = None if settings.train else (settings.source or config.name).lower()
    if source is not None and source not in DATASETS:
        message = f"{source} is not a named dataset. Use {', '.join(DATASETS)}, or give your files as train and test."
        raise config.build_error("source", message)
    data = _resolve_data(config, settings, source)
    dataset = _read_dataset(config, data)
    methods = set(settings.methods)
    is_alpha_selected = methods & set(ALPHA_METHODS) and len(settings.alphas) > 1 and not settings.coverage_only
    if is_alpha_selected and not any(document.entities for document in dataset.dev):
        raise config.build_error("dev", "the dev split has no entities, so it cannot select alpha. Give a larger one.")
    with config.attribute_errors("corpus"):
        corpus_paths = _resolve_corpus(config, settings, source, data) if methods != {"none"} else []
        corpus_key = compute_json_checksum(
            [compute_corpus_checksum(corpus_paths), settings.encoding, settings.max_passages]
        )
    defaults = select_default_encoders([sentence.text for sentence in dataset.sentences])

    def describe(key: str, name: str) -> Checkpoint:
        return describe_checkpoint(config, settings, key, name, dataset.sentences, allow_pickle)

    encoder_names = [] if settings.coverage_only else settings.encoders or [defaults.tagging]
    encoders = [describe("encoders", name) for name in encoder_names]
    if len({encoder.name for encoder in encoders}) < len(encoders):
        raise config.build_error("encoders", "two directories have the same name. Rename one of them.")
    retrieval_encoder = language_model = None
    if methods & set(SIMILARITY_METHODS):
        retrieval_encoder = describe("retrieval_encoder", settings.retrieval_encoder or defaults.retrieval)
    if methods & set(ALPHA_METHODS) and settings.language_model != KNESER_NEY:
        language_model = describe("language_model", settings.language_model)
    checkpoints = encoders, retrieval_encoder, language_model
    return Study(config.name, source, settings, data, corpus_paths, corpus_key, *checkpoints, allow_pickle)


def _read_dataset(config: StudyConfig, data: DataSource) -> Dataset:
    try:
        splits = read_splits(data)
    except SidelightError as error:
        source = error.source if isinstance(error, InputError) else None
        split = next((split for split, path in data.paths.items() if str(path) == source), "train")
        raise config.build_error(split, str(error)) from error
    for split, documents in (("train", splits.dataset.train), ("test", splits.test)):
        if not any(document.entities for document in documents):
            raise config.build_error(
                split, "the split has no entities. Give an annotated file, or raise max_sentences."
            )
    return splits.dataset


def _resolve_path(config: StudyConfig, value: str, split: str) -> Path:
    """A path is relative to the configuration file. A directory that has a dataset's name does not hide it."""
    path = config.path.parent / Path(value).expanduser()
    if not path.is_file() and parse_dataset_name(name := value if ":" in value else f"{value}:{split}"):
        return resolve_dataset_path(name)
    if not path.exists():
        raise SidelightError(f"{path} does not exist. Give a path from the configuration's directory, or a dataset.")
    return path.resolve()


def _resolve_data(config: StudyConfig, settings: StudySettings, source: str | None) -> DataSource:
    options = ReadOptions(
        settings.format, settings.tag_column, settings.text_column, settings.encoding, settings.label_map
    )
    paths = {}
    for split in SPLITS:
        if value := getattr(settings, split) or (source and f"{source}:{split}"):
            with config.attribute_errors(split):
                paths[split] = _resolve_path(config, value, split)
    if "test" not in paths:
        raise config.build_error("test", "the key is missing. Give the annotated file that the methods are scored on.")
    checksums = {split: list(map(compute_sha256, list_files([path]))) for split, path in paths.items()}
    key = compute_json_checksum([checksums, repr(options), settings.max_sentences])
    return DataSource(key, paths, options, settings.max_sentences)


def _resolve_corpus(config: StudyConfig, settings: StudySettings, source: str | None, data: DataSource) -> list[Path]:
    paths = {value: _resolve_path(config, value, "train") for value in settings.corpus}
    if settings.remove_own_domain:
        own_names = {name for name, item in DATASETS.items() if source and item.domain == DATASETS[source].domain}
        paths = {
            value: path
            for value, path in paths.items()
            if value.lower().partition(":")[0] not in own_names and path not in data.paths.values()
        }
    if not paths:
        raise SidelightError("the methods need text to retrieve from. List files, indexes or dataset names.")
    return list(paths.values())
