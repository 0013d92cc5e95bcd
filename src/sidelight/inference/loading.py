"""Loading of a tagger from a model directory or a Hugging Face checkpoint."""

import logging
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from sidelight.artifacts.job import CHECKPOINT_NAME
from sidelight.artifacts.manifest import MANIFEST_NAME, compute_json_checksum
from sidelight.document import Document
from sidelight.encoder.checkpoint import resolve_checkpoint
from sidelight.encoder.hardware import Hardware, select_hardware
from sidelight.formats.options import ReadOptions
from sidelight.gazetteer import Gazetteer, read_gazetteer
from sidelight.inference.hub import download_saved_model
from sidelight.inference.model import Model
from sidelight.inference.tagger import Tagger
from sidelight.network.checkpoint import load_checkpoint_network
from sidelight.network.crf import ConditionalRandomField
from sidelight.network.tag_set import TagSet
from sidelight.retrieval.corpus import read_corpus
from sidelight.retrieval.settings import DEFAULT_BM25_SETTINGS

logger = logging.getLogger(__name__)

PathArgument = str | os.PathLike[str]
PathsArgument = PathArgument | Iterable[PathArgument]

_PROBE_TEXT = "On Monday, Siemens sent Maria from Paris to Canada to test aspirin against asthma and BRCA1 in mice."


def list_paths(paths: PathsArgument) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def load_tagger(
    model: PathArgument,
    *,
    corpus: PathsArgument = (),
    gazetteer: PathsArgument = (),
    device: str = "auto",
    precision: str = "auto",
    allow_pickle: bool = False,
    read_options: ReadOptions | None = None,
) -> Tagger:
    """Load a tagger.

    Args:
        model: A saved model or a token-classification checkpoint, as a directory or a Hub `NAME[@REVISION]`.
        corpus: Text files and indexes to retrieve from, in addition to the model's own corpus.
        gazetteer: Name lists to match, in addition to the model's own.
        allow_pickle: Whether to read a checkpoint's `pytorch_model.bin`, which can run code.
    """
    hardware, options = select_hardware(device, precision), read_options or ReadOptions()
    added_gazetteer = read_gazetteer(list_paths(gazetteer), options) if gazetteer else Gazetteer()
    loaded = load_model(os.fspath(model), hardware, allow_pickle)
    if corpus:
        loaded = add_corpus(loaded, list_paths(corpus), options)
    warn_about_unknown_labels(added_gazetteer, loaded.tag_set.labels)
    file_sizes = [(path.name, path.stat().st_size) for path in sorted(loaded.encoder_directory.glob("*.safetensors"))]
    shard_names = [shard.name for shard in loaded.retriever.corpus.shards]
    fingerprint = [loaded.encoder_directory.name, file_sizes, shard_names, added_gazetteer.entries, hardware.precision]
    return Tagger(loaded, hardware, added_gazetteer, compute_json_checksum(fingerprint))


def find_saved_model(name: str) -> Path | None:
    """Return the directory of a saved model, local or downloaded, or None if `name` is a Hugging Face checkpoint."""
    path = Path(name)
    if not path.is_dir():
        return download_saved_model(name)
    is_ours = any((path / file).exists() for file in (MANIFEST_NAME, CHECKPOINT_NAME)) or any(path.glob("model-*/"))
    return path if is_ours and not (path / "config.json").exists() else None


def load_model(name: str, hardware: Hardware, allow_pickle: bool = False) -> Model:
    if path := find_saved_model(name):
        return Model.load(path, hardware)
    directory = resolve_checkpoint(name, allow_pickle)
    model = Model(load_checkpoint_network(name, directory), directory)
    if _uses_iob1(model):
        model.network.crf = ConditionalRandomField(TagSet(model.tag_set.tags, inside_can_start=True))
    return model


def _uses_iob1(model: Model) -> bool:
    """A checkpoint does not state its tag scheme. One that was trained on IOB1 starts most entities with an I- tag."""
    (sentence,) = model.segmenter.split_sentences(Document(_PROBE_TEXT))
    windows = model.window_builder.build_windows(model.feature_builder.build_features(sentence))
    tags = model.network.eval().predict_emissions(windows, select_hardware("cpu", "fp32")).argmax(axis=1)
    prefixes = [model.tag_set.tags[tags[span.start]][0] for span in model.tag_set.decode_spans(tags)]
    return 2 * prefixes.count("I") > len(prefixes)


def add_corpus(model: Model, paths: list[Path], options: ReadOptions) -> Model:
    retriever = model.retriever
    if retriever.settings.method in ("none", "provided"):
        logger.warning("The model was trained without a corpus, so contexts may not help. Compare with `evaluate`.")
        retriever = replace(retriever, settings=DEFAULT_BM25_SETTINGS)
    return replace(model, retriever=replace(retriever, corpus=read_corpus(paths, options, retriever.corpus.shards)))


def warn_about_unknown_labels(gazetteer: Gazetteer, labels: list[str]) -> None:
    if unknown_labels := sorted(set(gazetteer.labels) - set(labels)):
        logger.warning(
            "The model lacks the gazetteer's labels %s; its labels are %s. "
            "Those names count as names without a label, unless they are forced.",
            ", ".join(unknown_labels),
            ", ".join(labels),
        )
