"""The paired bootstrap."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

RESAMPLE_COUNT = 2000
SIGNIFICANCE_LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    """A difference, its 95% percentile interval, and its two-sided p-value."""

    difference: float
    low: float
    high: float
    p_value: float


def iterate_resampled_sums(counts: np.ndarray, generator: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield `RESAMPLE_COUNT` sums over the first axis of `counts`, each of rows that are drawn with replacement."""
    rows = counts.reshape(len(counts), -1).astype(np.float64)
    for _ in range(RESAMPLE_COUNT):
        weights = np.bincount(generator.integers(len(rows), size=len(rows)), minlength=len(rows))
        yield (weights @ rows).reshape(counts.shape[1:])


def summarize_resamples(difference: float, resampled_differences: np.ndarray) -> Comparison:
    low, high = np.quantile(resampled_differences, [SIGNIFICANCE_LEVEL / 2, 1 - SIGNIFICANCE_LEVEL / 2])
    tail_count = min(int((resampled_differences <= 0).sum()), int((resampled_differences >= 0).sum()))
    p_value = min(1.0, 2 * (tail_count + 1) / (len(resampled_differences) + 1))
    return Comparison(float(difference), float(low), float(high), p_value)


def _compute_median_difference(totals: np.ndarray) -> np.ndarray:
    """Map [..., system, seed, count] to the first system's median F1 minus the second's."""
    medians = np.median(2 * totals[..., 2] / np.maximum(totals[..., 0] + totals[..., 1], 1), axis=-1)
    return medians[..., 0] - medians[..., 1]


def compare_f1(system_counts: np.ndarray, baseline_counts: np.ndarray, seed: int = 0) -> Comparison:
    """Compare micro F1 as medians over training seeds. Both systems get the same resample of documents and of seeds.

    Args:
        system_counts: [training seed, document, 3], the numbers of gold, predicted and correct entities.
        baseline_counts: The same, for the same seeds and documents.
    """
    generator = np.random.default_rng(seed)
    counts = np.stack([system_counts, baseline_counts]).transpose(2, 0, 1, 3)
    totals = np.array(list(iterate_resampled_sums(counts, generator)))
    seed_indices = generator.integers(len(system_counts), size=(RESAMPLE_COUNT, 1, len(system_counts), 1))
    differences = _compute_median_difference(np.take_along_axis(totals, seed_indices, axis=2))
    return summarize_resamples(float(_compute_median_difference(counts.sum(axis=0))), differences)
