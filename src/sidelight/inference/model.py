"""The parts of a model, and its stored form."""

import uuid
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from sidelight.artifacts.manifest import read_json, read_manifest, write_json, write_manifest
from sidelight.encoder.alignment import WordAligner
from sidelight.encoder.checkpoint import read_config
from sidelight.encoder.hardware import Hardware
from sidelight.encoder.loading import create_encoder, load_stored_weights, store_module
from sidelight.encoder.tokenizer import load_tokenizer
from sidelight.features.builder import FeatureBuilder
from sidelight.features.flags import count_flags
from sidelight.features.windows import WindowBuilder
from sidelight.gazetteer import Gazetteer, TrainingLink
from sidelight.inference.training_record import TrainingRecord
from sidelight.network.network import Network
from sidelight.network.tag_set import TagSet
from sidelight.retrieval.retriever import Retriever
from sidelight.segmentation import Segmenter

_RECORD_NAME = "training-record.safetensors"
_LINKS_NAME = "training-links.json"


@dataclass(frozen=True)
class ModelSettings:
    """What training decided, other than the weights.

    Attributes:
        has_corpus_flags: Whether the network reads flags for contexts and for the corpus's capitalisation.
        has_gazetteer_flags: Whether the network reads flags for gazetteer matches.
        has_case_flags: Whether the network reads flags for letter case, which its tokenizer removes.
        entity_bias: The amount that is subtracted from the score of the tag O; it trades precision for recall.
        entity_bias_without_corpus: The same, for tagging without a corpus.
    """

    has_corpus_flags: bool = False
    has_gazetteer_flags: bool = False
    has_case_flags: bool = False
    entity_bias: float = 0.0
    entity_bias_without_corpus: float = 0.0


@dataclass(frozen=True)
class Model:
    """`encoder_directory` holds the encoder's configuration and tokenizer. `summary` describes the training run."""

    network: Network
    encoder_directory: Path
    segmenter: Segmenter = field(default_factory=Segmenter)
    retriever: Retriever = field(default_factory=Retriever)
    gazetteer: Gazetteer = field(default_factory=Gazetteer)
    settings: ModelSettings = field(default_factory=ModelSettings)
    training_links: list[TrainingLink] = field(default_factory=list)
    training_record: TrainingRecord | None = None
    summary: dict[str, Any] = field(default_factory=dict)

    @property
    def tag_set(self) -> TagSet:
        return self.network.crf.tag_set

    @cached_property
    def feature_builder(self) -> FeatureBuilder:
        return FeatureBuilder(
            self.segmenter,
            WordAligner(load_tokenizer(self.encoder_directory)),
            self.retriever,
            self.gazetteer,
            self.tag_set.labels,
            self.settings.has_corpus_flags,
            self.settings.has_gazetteer_flags,
        )

    @cached_property
    def window_builder(self) -> WindowBuilder:
        return WindowBuilder(
            self.feature_builder.aligner.tokenizer,
            self.network.encoder.max_length,
            self.retriever.settings.subword_budget,
            self.settings.has_corpus_flags,
            count_flags(self.tag_set.labels, False) if self.settings.has_case_flags else None,
            self.retriever.settings.pool_mentions,
        )

    def save(self, directory: Path, job_checksum: str | None = None) -> None:
        """Write the parts to a new subdirectory of `directory`, and publish them by replacing the manifest."""
        parts_directory = directory / f"model-{uuid.uuid4().hex[:16]}"
        store_module(self.network, self.encoder_directory, parts_directory)
        self.retriever.save(parts_directory / "retrieval")
        self.gazetteer.save(parts_directory)
        write_json(parts_directory / _LINKS_NAME, self.training_links)
        if self.training_record is not None:
            self.training_record.save(parts_directory / _RECORD_NAME)
        content = {
            "parts": parts_directory.name,
            "tags": self.tag_set.tags,
            "inside_can_start": self.tag_set.inside_can_start,
            "segmenter": asdict(self.segmenter),
            "settings": asdict(self.settings),
            "summary": self.summary,
            "job_checksum": job_checksum,
        }
        write_manifest(directory, "model", content, [parts_directory])

    @classmethod
    def load(cls, directory: Path, hardware: Hardware) -> Self:
        content = read_manifest(directory, "model")
        parts_directory = directory / content["parts"]
        tag_set = TagSet(content["tags"], content.get("inside_can_start", False))
        settings = ModelSettings(**content["settings"])
        flag_count = count_flags(tag_set.labels, settings.has_case_flags)
        network = Network(create_encoder(read_config(parts_directory)), tag_set, flag_count)
        load_stored_weights(network, parts_directory)
        record_path = parts_directory / _RECORD_NAME
        return cls(
            network,
            parts_directory,
            Segmenter(**content["segmenter"]),
            Retriever.load(parts_directory / "retrieval", hardware),
            Gazetteer.load(parts_directory),
            settings,
            read_json(parts_directory / _LINKS_NAME),
            TrainingRecord.load(record_path) if record_path.exists() else None,
            content["summary"],
        )
