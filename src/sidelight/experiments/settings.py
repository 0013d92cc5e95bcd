"""The settings of one dataset's comparison. docs/experiments.md describes each key."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from sidelight.experiments import paper
from sidelight.experiments.methods import BASELINE_METHODS, Method
from sidelight.retrieval.language_model import KNESER_NEY
from sidelight.training.config import TrainingConfig

Item = TypeVar("Item")

# Keys of `TrainingConfig` that an experiment sets for each run, with the keys that control them, if any.
RESERVED_TRAINING_KEYS = {
    "encoder": "encoders",
    "seed": "seeds",
    "alpha": "alphas",
    "evaluation_interval": None,
    **dict.fromkeys(("retrieval", "standardize", "objective"), "methods"),
    **{key: key for key in ("retrieval_encoder", "retrieval_layer", "language_model", "top_k")},
}


def _check_distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("give each value once")
    return values


DistinctList = Annotated[list[Item], Field(min_length=1), AfterValidator(_check_distinct)]


class StudySettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    source: str | None = None
    train: str | None = None
    dev: str | None = None
    test: str | None = None
    format: str | None = None
    tag_column: str | None = None
    text_column: str | None = None
    encoding: str = "utf-8"
    label_map: dict[str, str] = {}
    max_sentences: int | None = Field(None, ge=10)

    corpus: list[str] = []
    remove_own_domain: bool = False
    max_passages: int | None = Field(None, ge=2)
    retrieval_encoder: str | None = None
    retrieval_layer: int | None = Field(None, ge=1)
    language_model: str = KNESER_NEY
    top_k: int = Field(1, ge=1, le=100)

    encoders: DistinctList[str] | None = None
    encoder_layers: int | None = Field(None, ge=1)
    methods: DistinctList[Method] = [*BASELINE_METHODS, "equation-1"]
    seeds: DistinctList[Annotated[int, Field(ge=0, lt=2**32)]] = [0, 1, 2]
    alphas: DistinctList[Annotated[float, Field(ge=0, le=1)]] = list(paper.ALPHAS)
    sweep_seed_count: int = Field(1, ge=1)
    training: TrainingConfig = TrainingConfig.model_validate({})

    coverage_only: bool = False
    coverage_sample: int | None = Field(None, ge=1)
