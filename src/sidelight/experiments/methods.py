"""The methods that an experiment compares."""

from collections.abc import Sequence
from typing import Literal

Method = Literal["none", "random", "bertscore", "equation-1", "equation-1-unstandardized", "cl-kl", "default"]

METHOD_TITLES: dict[str, str] = {
    "none": "no context",
    "random": "random",
    "bertscore": "BERTScore",
    "equation-1": "equation 1",
    "equation-1-unstandardized": "equation 1, unstandardised",
    "cl-kl": "CL-KL",
    "default": "Sidelight's default",
}
BASELINE_METHODS: tuple[Method, ...] = ("none", "random", "bertscore", "cl-kl")
ALPHA_METHODS: tuple[Method, ...] = ("equation-1", "equation-1-unstandardized")
SIMILARITY_METHODS: tuple[Method, ...] = ("bertscore", "cl-kl", *ALPHA_METHODS)


def get_ranking_name(method: str, alpha: float | None) -> str:
    """Return the name under which a method's contexts are stored. CL-KL uses those of BERTScore."""
    return f"{method}@{alpha}" if alpha is not None else "bertscore" if method == "cl-kl" else method


def format_method(method: str, alpha: float | None = None) -> str:
    return METHOD_TITLES[method] + ("" if alpha is None else f" (α = {alpha:g})")


def list_alphas(method: Method, alphas: Sequence[float]) -> Sequence[float | None]:
    """Return `alphas` for a method of equation 1, and otherwise the single value None."""
    return alphas if method in ALPHA_METHODS else (None,)
