"""The content of `results.json`: medians, ranges and comparisons. Scores are fractions."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import median
from typing import Any

from sidelight.experiments import paper
from sidelight.experiments.claims import evaluate_claims
from sidelight.experiments.records import RunResult
from sidelight.experiments.results import StudyResults, compare_seeds

Summary = dict[str, Any]


def summarize_values(values: Sequence[float]) -> Summary:
    return {"median": median(values), "min": min(values), "max": max(values), "values": list(values)}


def _summarize_method(results: StudyResults, encoder: str, method: str, has_context: bool) -> Summary:
    by_seed = results.collect_results(encoder, method)
    runs = list(by_seed.values())
    tests = [test for run in runs if (test := run.test if has_context else run.test_without_context)]
    counts = results.collect_counts(encoder, method, has_context)
    comparison = compare_seeds(counts, results.collect_counts(encoder, "none")) if method != "none" else None
    return {
        "encoder": encoder,
        "method": method,
        "is_tested_without_context": not has_context,
        "alpha": results.select_alpha(encoder, method),
        "seeds": list(by_seed),
        "dropped_corpus_count": sum(not run.has_corpus for run in runs) if method != "none" else 0,
        "micro_f1": summarize_values([test.micro_f1 for test in tests]),
        "macro_f1": summarize_values([test.macro_f1 for test in tests]),
        "against_no_context": comparison and asdict(comparison),
        "dev_f1": summarize_values([run.dev_f1 for run in runs]),
        "dev_curve": [summarize_values(scores) for scores in zip(*(run.dev_curve for run in runs), strict=True)],
        "seconds": summarize_values([run.seconds for run in runs]),
    }


def _summarize_runs(runs: list[RunResult]) -> Summary:
    """Return each distinct value of the hardware and of the training settings."""
    tables = [{"hardware": run.hardware, **run.config} for run in runs]
    keys = dict.fromkeys(key for table in tables for key in table)
    return {key: sorted({table[key] for table in tables if key in table}) for key in keys}


def summarize_study(results: StudyResults) -> Summary:
    plan, coverage = results.plan, results.read_coverage()
    required_runs = [run for run, _ in results.list_required_runs()]
    finished_runs = [result for run in required_runs if (result := results.read_result(run))]
    pairs = [(encoder, method) for encoder in results.encoders for method in results.methods]
    # The paper's scores are for its own corpus, so they do not stand beside those of a reduced one.
    paper_name = plan.source if plan.source in paper.STATISTICS and not plan.is_out_of_domain else None
    return {
        **plan.model_dump(include={"name", "source", "is_out_of_domain", "is_sampled", "statistics", "signature"}),
        "paper_name": paper_name,
        "run_count": len(required_runs),
        "finished_run_count": len(finished_runs),
        "run_settings": _summarize_runs(finished_runs),
        "scores": [
            _summarize_method(results, encoder, method, has_context)
            for encoder, method in pairs
            if results.collect_results(encoder, method)
            for has_context in ((True, False) if method == "cl-kl" else (True,))
        ],
        "sweeps": [
            {"encoder": encoder, "method": method, "dev_f1": sweep, "alpha": results.select_alpha(encoder, method)}
            for encoder, method in pairs
            if (sweep := results.compute_sweep(encoder, method))
        ],
        "coverage": coverage and coverage.model_dump(),
        "claims": list(map(asdict, evaluate_claims(results))),
    }
