"""The results that exist so far, and the selection of alpha from them."""

from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import numpy as np

from sidelight.experiments.records import Coverage, PlannedRun, RunResult, StudyPlan, get_result_path
from sidelight.metrics.significance import Comparison, compare_f1


@dataclass(frozen=True)
class StudyResults:
    plan: StudyPlan
    directory: Path
    _loaded: dict[str, RunResult] = field(default_factory=dict)

    @property
    def encoders(self) -> list[str]:
        return list(dict.fromkeys(run.encoder for run in self.plan.runs))

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(run.method for run in self.plan.runs))

    def read_result(self, run: PlannedRun) -> RunResult | None:
        if run.key not in self._loaded and (path := get_result_path(self.directory, run.key)).exists():
            self._loaded[run.key] = RunResult.load(path)
        return self._loaded.get(run.key)

    def read_coverage(self) -> Coverage | None:
        path = self.plan.coverage_key and get_result_path(self.directory, self.plan.coverage_key)
        return Coverage.load(path) if path and path.exists() else None

    def list_runs(self, encoder: str, method: str) -> list[PlannedRun]:
        return [run for run in self.plan.runs if (run.encoder, run.method) == (encoder, method)]

    def compute_sweep(self, encoder: str, method: str) -> dict[float, float | None]:
        """Return the median dev F1 of each alpha, or None while one of its runs is unfinished."""
        groups: dict[float, list[RunResult | None]] = {}
        for run in self.list_runs(encoder, method):
            if run.is_in_sweep and run.alpha is not None:
                groups.setdefault(run.alpha, []).append(self.read_result(run))
        return {
            alpha: median(result.dev_f1 for result in results if result) if all(results) else None
            for alpha, results in groups.items()
        }

    def select_alpha(self, encoder: str, method: str) -> float | None:
        """Return the alpha with the best dev F1, the larger in a tie, or None until the sweep has finished."""
        sweep = self.compute_sweep(encoder, method)
        if not sweep or (len(sweep) > 1 and None in sweep.values()):
            return None
        return max(sweep, key=lambda alpha: (sweep[alpha], alpha))

    def list_required_runs(self) -> list[tuple[PlannedRun, list[PlannedRun]]]:
        """Return each required run with the runs that it waits for. The first alpha stands in for an unselected one."""
        required: list[tuple[PlannedRun, list[PlannedRun]]] = []
        for run in self.plan.runs:
            alpha = self.select_alpha(run.encoder, run.method)
            sweep = [other for other in self.list_runs(run.encoder, run.method) if other.is_in_sweep]
            if run.is_in_sweep or run.alpha == alpha:
                required.append((run, []))
            elif alpha is None and run.alpha == sweep[0].alpha:
                required.append((run, sweep))
        return required

    def collect_results(self, encoder: str, method: str) -> dict[int, RunResult]:
        """Return the finished runs of a method by seed, at the selected alpha."""
        alpha = self.select_alpha(encoder, method)
        runs = [run for run in self.list_runs(encoder, method) if run.alpha == alpha]
        return {run.seed: result for run in runs if (result := self.read_result(run))}

    def collect_counts(self, encoder: str, method: str, has_context: bool = True) -> dict[int, np.ndarray]:
        return {
            seed: np.array(predictions.counts)
            for seed, result in self.collect_results(encoder, method).items()
            if (predictions := result.test if has_context else result.test_without_context)
        }


def compare_seeds(counts: dict[int, np.ndarray], baseline_counts: dict[int, np.ndarray]) -> Comparison | None:
    """Compare two results of `collect_counts` on the seeds that both have finished."""
    if not (seeds := sorted(counts.keys() & baseline_counts.keys())):
        return None
    system, baseline = (np.array([part[seed] for seed in seeds]) for part in (counts, baseline_counts))
    return compare_f1(system, baseline)
