"""Training settings. None means that the value is chosen from the data."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sidelight.errors import SidelightError


class TrainingConfig(BaseModel):
    """The keys of `--config` and the keyword arguments of `train_tagger`; docs/training.md describes each."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    encoder: str | None = None
    epochs: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0, lt=2**32)
    batch_size: int | None = Field(None, ge=1)
    learning_rate: float | None = Field(None, gt=0)
    head_learning_rate: float = Field(1e-3, gt=0)
    crf_learning_rate: float = Field(2e-2, gt=0)
    warmup_share: float = Field(0.1, ge=0, le=1)
    schedule: Literal["linear", "constant"] = "linear"
    weight_decay: float = Field(0.01, ge=0)
    freeze_word_embeddings: bool = True
    frozen_layers: int = Field(0, ge=0)
    tag_scheme: Literal["bio", "bioes"] = "bio"
    case_flags: bool = True
    tune_entity_bias: bool = True
    entity_free_share: float | None = Field(None, gt=0, le=1)
    replay_share: float = Field(0.2, gt=0, le=1)
    evaluation_interval: int | None = Field(None, ge=1)
    checkpoint_interval_seconds: float = Field(20, ge=0)

    retrieval: Literal["auto", "none", "random", "bertscore", "bertscore-perplexity", "bm25"] = "auto"
    top_k: int | None = Field(None, ge=1, le=100)
    alpha: float = Field(0.9, ge=0, le=1)
    standardize: bool = True
    language_model: str | None = None
    retrieval_encoder: str | None = None
    retrieval_layer: int | None = Field(None, ge=1)
    window_words: int = Field(12, ge=1)
    min_entity_probability: float = Field(0.15, gt=0, le=1)
    subword_budget: int | None = Field(None, ge=4)
    document_mentions: int = Field(0, ge=0)
    neighbor_words: int = Field(0, ge=0)
    pool_mentions: bool = True
    restore_case: bool = True

    objective: Literal["dropout", "cl-kl"] = "dropout"
    temperature: float = Field(1.0, gt=0)
    context_dropout: float | None = Field(None, ge=0, le=1)
    consistency_weight: float | None = Field(None, ge=0)
    gazetteer_dropout: float = Field(0.2, ge=0, le=1)
    name_substitution: float | None = Field(None, ge=0, le=10)

    @property
    def trains_on_contexts(self) -> bool:
        return self.context_dropout != 1 or bool(self.consistency_weight) or self.objective == "cl-kl"


def build_config(config_path: Path | None, settings: dict[str, Any]) -> TrainingConfig:
    """Return the settings of the TOML file `config_path`, overridden by those of `settings` that are not None."""
    try:
        file_values = tomllib.loads(config_path.read_text(encoding="utf-8-sig")) if config_path else {}
    except ValueError as error:
        raise SidelightError(f"{config_path} is not valid TOML: {error}. Correct that line.") from error
    given_values = {
        key: str(value) if isinstance(value, Path) else value for key, value in settings.items() if value is not None
    }
    values = {key.replace("-", "_"): value for key, value in file_values.items()} | given_values
    try:
        return TrainingConfig(**values)
    except ValidationError as error:
        detail = error.errors()[0]
        key = str(detail["loc"][0])
        location = "" if key in given_values else f"{config_path}: "
        if detail["type"] == "extra_forbidden":
            raise SidelightError(
                f"{location}{key} is not a setting. Use: {', '.join(TrainingConfig.model_fields)}."
            ) from error
        requirement = "Give a number from 0 to 1" if key == "alpha" else detail["msg"]
        raise SidelightError(f"{location}{key}={detail['input']!r} is not valid. {requirement}.") from error
