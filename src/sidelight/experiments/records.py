"""The stored plan and results. They are all that a report needs, and hold no weights or vectors."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from sidelight.artifacts.atomic_file import replace_atomically
from sidelight.errors import SidelightError
from sidelight.experiments.methods import Method
from sidelight.metrics.significance import Comparison

PLAN_NAME = "plan.json"
CACHE_NAME = "cache"


def get_result_path(directory: Path, key: str) -> Path:
    return directory / "runs" / f"{key}.json"


class Record(BaseModel):
    def save(self, path: Path) -> None:
        path.parent.mkdir(exist_ok=True)
        with replace_atomically(path) as temporary_path:
            temporary_path.write_text(self.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise SidelightError(f"{path} is damaged. Delete it, and run the experiment again.") from error


class Statistics(Record):
    """Table 1: the sentences of train, dev and test, the labels plus O, and the words per training sentence."""

    sentence_counts: list[int]
    tag_count: int
    mean_length: float


class PlannedRun(Record):
    """`key` is a checksum of all that the result depends on, so equal runs are shared and changed ones are redone."""

    key: str
    encoder: str
    method: Method
    alpha: float | None
    seed: int
    is_in_sweep: bool


class StudyPlan(Record):
    """One dataset with its corpus. `runs` has each seed at each alpha; dev scores decide which of them are needed."""

    name: str
    source: str | None
    is_out_of_domain: bool
    is_sampled: bool
    statistics: Statistics
    signature: dict[str, Any]
    coverage_key: str | None
    runs: list[PlannedRun]


class Plan(Record):
    format_version: int = 1
    versions: dict[str, str]
    studies: list[StudyPlan]


class Predictions(Record):
    """For each test document: its gold, predicted and correct entity counts, and its predicted (start, end, label)."""

    micro_f1: float
    macro_f1: float
    counts: list[tuple[int, int, int]]
    entities: list[list[tuple[int, int, str]]]


class RunResult(Record):
    """`seconds` is the time of the optimisation steps. `dev_curve` is the dev F1 after each epoch."""

    dev_f1: float
    dev_curve: list[float]
    best_epoch: int
    seconds: float
    has_corpus: bool
    hardware: str
    config: dict[str, Any]
    test: Predictions
    test_without_context: Predictions | None


class MethodCoverage(Record):
    """Shares on train and on test. `gap_reduction` is BERTScore's train-test gap in words minus this method's."""

    method: Method
    alpha: float | None
    words: list[float]
    entities: list[float]
    gap_reduction: Comparison | None
    example_contexts: list[list[str]]


class Coverage(Record):
    sentence_counts: list[int]
    example_sentences: list[str]
    methods: list[MethodCoverage]
