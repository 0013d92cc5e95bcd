"""Verdicts on the paper's claims."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from sidelight.experiments import paper
from sidelight.experiments.methods import BASELINE_METHODS, METHOD_TITLES
from sidelight.experiments.results import StudyResults, compare_seeds
from sidelight.metrics.significance import SIGNIFICANCE_LEVEL, Comparison

HOLDS, DOES_NOT_HOLD, WITHIN_NOISE, NOT_TESTED = "holds", "does not hold", "within noise", "not tested"
_METHOD = "equation-1"
_MIN_SEED_COUNT, _MIN_EPOCH_COUNT = 2, 3
_FALL_TOLERANCE = 0.005


@dataclass(frozen=True)
class Claim:
    statement: str
    encoder: str | None
    verdict: str
    evidence: str


def judge_comparison(comparison: Comparison) -> str:
    if comparison.p_value >= SIGNIFICANCE_LEVEL:
        return WITHIN_NOISE
    return HOLDS if comparison.difference > 0 else DOES_NOT_HOLD


def format_comparison(difference: float, low: float, high: float, p_value: float) -> str:
    return f"{100 * difference:+.2f} ({100 * low:+.2f} to {100 * high:+.2f}), p = {p_value:.3f}"


def _judge_baseline(results: StudyResults, encoder: str, baseline: str, statement: str) -> Claim:
    counts, baseline_counts = (results.collect_counts(encoder, method) for method in (_METHOD, baseline))
    if (comparison := compare_seeds(counts, baseline_counts)) is None:
        return Claim(statement, encoder, NOT_TESTED, "its runs have not finished")
    seed_count = len(counts.keys() & baseline_counts.keys())
    evidence = f"test F1 {format_comparison(**vars(comparison))}; {seed_count} seed(s)"
    if seed_count < _MIN_SEED_COUNT:
        return Claim(statement, encoder, NOT_TESTED, f"{evidence}, so the variance between seeds is unknown")
    return Claim(statement, encoder, judge_comparison(comparison), evidence)


def compute_late_change(curve: Sequence[float]) -> float:
    """Return the mean of the last quarter of `curve` minus the best mean of as many consecutive earlier epochs."""
    size = max(1, len(curve) // 4)
    return fmean(curve[-size:]) - max(fmean(curve[start : start + size]) for start in range(len(curve) - 2 * size + 1))


def _judge_late_training(results: StudyResults, encoder: str) -> Claim:
    statement = "Equation 1's dev F1 does not fall late in training"
    curves = [result.dev_curve for result in results.collect_results(encoder, _METHOD).values()]
    if not curves or len(curves[0]) < _MIN_EPOCH_COUNT or not any(map(any, curves)):
        return Claim(statement, encoder, NOT_TESTED, f"needs a run of {_MIN_EPOCH_COUNT} epochs with a dev F1 above 0")
    changes = list(map(compute_late_change, curves))
    fall_count = sum(change < -_FALL_TOLERANCE for change in changes)
    evidence = f"late change by seed {', '.join(f'{100 * change:+.2f}' for change in changes)}"
    if plain_results := results.collect_results(encoder, "none").values():
        plain_change = median(compute_late_change(result.dev_curve) for result in plain_results)
        evidence += f" (no context: {100 * plain_change:+.2f})"
    verdict = HOLDS if not fall_count else DOES_NOT_HOLD if fall_count == len(changes) else WITHIN_NOISE
    return Claim(statement, encoder, verdict, f"{evidence}; {len(curves[0])} epochs, where the paper has up to 200")


def _judge_coverage_gap(results: StudyResults) -> Iterator[Claim]:
    """The alphas are those that dev selected or, if nothing was trained, the paper's or else each one."""
    coverage = results.read_coverage()
    rows = {row.alpha: row for row in coverage.methods if row.method == _METHOD} if coverage else {}
    alphas = {results.select_alpha(encoder, _METHOD) for encoder in results.encoders}
    if not results.encoders:
        alphas = {paper.SELECTED_ALPHAS.get(results.plan.source or "")} & rows.keys() or set(rows)
    for alpha, row in rows.items():
        if alpha in alphas and (comparison := row.gap_reduction):
            gap = abs(row.words[0] - row.words[1])
            evidence = (
                f"gap {100 * gap:.1f} at α = {alpha:g} and {100 * (gap + comparison.difference):.1f} with BERTScore; "
                f"reduction {format_comparison(**vars(comparison))}"
            )
            statement = "Equation 1 narrows the gap between training and test coverage"
            yield Claim(statement, None, judge_comparison(comparison), evidence)


def evaluate_claims(results: StudyResults) -> Iterator[Claim]:
    for encoder in results.encoders if _METHOD in results.methods else ():
        for baseline in (method for method in BASELINE_METHODS if method in results.methods):
            statement = f"Equation 1 beats {METHOD_TITLES[baseline]}"
            if results.plan.is_out_of_domain and baseline == "bertscore":
                statement = "Perplexity helps when the corpus has nothing similar (equation 1 against BERTScore)"
            yield _judge_baseline(results, encoder, baseline, statement)
        yield _judge_late_training(results, encoder)
    if results.plan.source != "ncbi" and not results.plan.is_out_of_domain:  # The paper's own gap widens on NCBI.
        yield from _judge_coverage_gap(results)
