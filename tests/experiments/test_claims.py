from pathlib import Path

import pytest

from sidelight.experiments.claims import compute_late_change, evaluate_claims
from sidelight.experiments.records import PlannedRun, Predictions, RunResult, StudyPlan
from sidelight.experiments.results import StudyResults


def list_verdicts(correct_counts, curves, is_out_of_domain=False):
    """`correct_counts` maps a method to the number of 200 documents that each of its seeds tags correctly."""
    runs, results = [], {}
    for method, counts in correct_counts.items():
        for seed, count in enumerate(counts):
            alpha, key = 0.5 if method == "equation-1" else None, f"{method}-{seed}"
            runs.append(
                PlannedRun(key=key, encoder="e", method=method, alpha=alpha, seed=seed, is_in_sweep=bool(alpha))
            )
            test = Predictions.model_construct(counts=[(1, 1, index < count) for index in range(200)])
            results[key] = RunResult.model_construct(dev_f1=0.5, dev_curve=curves[seed], test=test)
    plan = StudyPlan.model_construct(runs=runs, source=None, is_out_of_domain=is_out_of_domain, coverage_key=None)
    return {claim.statement: claim.verdict for claim in evaluate_claims(StudyResults(plan, Path(), results))}


def test_verdicts_follow_the_differences():
    counts = {"equation-1": [120, 122], "none": [100, 101], "random": [119, 123], "bertscore": [140, 141]}
    verdicts = list_verdicts(counts, [[0.3, 0.5, 0.5], [0.3, 0.5, 0.4]], is_out_of_domain=True)
    assert list(verdicts.values()) == ["holds", "within noise", "does not hold", "within noise"]
    assert list(verdicts)[2].startswith("Perplexity helps")


def test_one_seed_and_two_epochs_test_nothing():
    assert list(list_verdicts({"equation-1": [190], "none": [10]}, [[0.1, 0.2]]).values()) == ["not tested"] * 2


def test_the_late_change_compares_the_last_quarter_with_the_best_earlier_stretch():
    assert compute_late_change([0.1, 0.5, 0.7, 0.5, 0.5, 0.5, 0.4, 0.4]) == pytest.approx(-0.2)
    assert compute_late_change([0.1, 0.2, 0.4]) == pytest.approx(0.2)
