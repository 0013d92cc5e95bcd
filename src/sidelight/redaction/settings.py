"""What is removed, and what replaces it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from sidelight.errors import SidelightError

# Chosen on the development splits of CoNLL++ and WNUT-17; see benchmarks/redaction.py.
DEFAULT_THRESHOLD = 0.01

Style = Literal["pseudonym", "label", "mask"]


@dataclass(frozen=True)
class RedactionSettings:
    """The options of a redaction.

    Attributes:
        labels: The model's labels to remove, or None for all of them.
        threshold: A word is removed if its marginal probabilities of `labels` sum to at least this value.
        label_names: Names that replace the model's labels in the output.
    """

    style: Style = "pseudonym"
    labels: Collection[str] | None = None
    threshold: float = DEFAULT_THRESHOLD
    label_names: Mapping[str, str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.style not in get_args(Style):
            raise SidelightError(f"The style {self.style!r} is unknown. Use {', '.join(get_args(Style))}.")
        if not 0 <= self.threshold <= 1:
            raise SidelightError(f"The threshold {self.threshold} is not a probability. Give a number from 0 to 1.")
        if self.labels is not None and not self.labels:
            raise SidelightError("`labels` is empty, so nothing would be removed. Omit it to remove all labels.")

    def select_labels(self, model_labels: Collection[str]) -> list[str]:
        """Return the labels to remove. Raise if one is not in `model_labels`."""
        if unknown_labels := sorted(set(self.labels or ()) - set(model_labels)):
            raise SidelightError(f"The model lacks the labels {unknown_labels}. Choose from {sorted(model_labels)}.")
        return list(self.labels or model_labels)
