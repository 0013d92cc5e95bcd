import numpy as np
import pytest
from scipy import stats

from sidelight.metrics.significance import compare_f1


def build_counts(is_correct):
    """Each document has one gold and one predicted entity, so F1 is the mean of `is_correct`."""
    return np.stack([np.ones_like(is_correct), np.ones_like(is_correct), is_correct], axis=-1).astype(int)


def test_one_seed_agrees_with_scipy():
    generator = np.random.default_rng(0)
    baseline = generator.random(500) < 0.6
    system = np.where(generator.random(500) < 0.2, generator.random(500) < 0.75, baseline)
    differences = system.astype(int) - baseline
    expected = stats.bootstrap([differences], np.mean, method="percentile", random_state=0).confidence_interval
    comparison = compare_f1(build_counts(system[None]), build_counts(baseline[None]))
    assert comparison.difference == pytest.approx(differences.mean())
    assert (comparison.low, comparison.high) == pytest.approx(tuple(expected), abs=0.003)
    assert comparison.p_value == pytest.approx(stats.ttest_1samp(differences, 0).pvalue, abs=0.03)


def test_equal_systems_do_not_differ():
    counts = build_counts(np.random.default_rng(0).random((3, 100)) < 0.5)
    assert vars(compare_f1(counts, counts)) == {"difference": 0, "low": 0, "high": 0, "p_value": 1}


@pytest.mark.parametrize(("rates", "is_significant"), [([0.7, 0.7, 0.7], True), ([0.7, 0.7, 0.3], False)])
def test_a_seed_that_disagrees_removes_significance(rates, is_significant):
    values = np.random.default_rng(0).random((3, 400))
    comparison = compare_f1(build_counts(values < np.array(rates)[:, None]), build_counts(values < 0.5))
    assert comparison.difference > 0.1
    assert (comparison.p_value < 0.05) == is_significant
