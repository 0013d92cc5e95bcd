"""The unfinished tasks of an experiment."""

from collections.abc import Iterator, Sequence
from functools import partial

from sidelight.experiments.coverage import measure_coverage
from sidelight.experiments.estimation import Estimator
from sidelight.experiments.methods import SIMILARITY_METHODS, format_method
from sidelight.experiments.records import get_result_path
from sidelight.experiments.results import StudyResults
from sidelight.experiments.training_run import execute_run
from sidelight.experiments.workers import Task

_COVERAGE_SECONDS = 5.0


def _iterate_retrieval_tasks(estimator: Estimator) -> Iterator[Task]:
    cache, study = estimator.cache, estimator.cache.study
    seconds = estimator.estimate_encoding(study.retrieval_encoder, estimator.corpus_characters)
    yield Task("encoding the corpus", cache.encode_corpus, cache.vectors_path, [], seconds)
    input_paths = [cache.vectors_path]
    if cache.alphas:
        seconds = estimator.estimate_perplexities()
        yield Task(f"{study.name}, perplexities", cache.compute_perplexities, cache.perplexities_path, [], seconds)
        input_paths.append(cache.perplexities_path)
    for number, (path, texts) in enumerate(cache.query_chunks.items(), 1):
        description = f"{study.name}, search {number} of {len(cache.query_chunks)}"
        seconds = estimator.estimate_search(sum(map(len, texts)))
        yield Task(description, partial(cache.search_chunk, path, texts), path, input_paths, seconds)


def _iterate_study_tasks(estimator: Estimator, results: StudyResults) -> Iterator[tuple[tuple[int, int], Task]]:
    """Yield the priority and the task of each result. Sweeps come first, then one seed of all methods after another."""
    cache, study, directory = estimator.cache, estimator.cache.study, results.directory
    search_paths = list(cache.query_chunks) if study.retrieval_encoder else []
    if results.plan.coverage_key:
        path = get_result_path(directory, results.plan.coverage_key)
        function = partial(measure_coverage, cache, path)
        yield (1, 0), Task(f"{study.name}, coverage", function, path, search_paths, _COVERAGE_SECONDS)
    for run, awaited_runs in results.list_required_runs():
        path = get_result_path(directory, run.key)
        input_paths = [get_result_path(directory, other.key) for other in awaited_runs]
        input_paths += search_paths if run.method in SIMILARITY_METHODS else []
        description = f"{study.name}, {run.encoder}, {format_method(run.method, run.alpha)}, seed {run.seed}"
        seconds = estimator.estimate_run(run.encoder, run.method)
        priority = 2 if run.is_in_sweep else 3, study.settings.seeds.index(run.seed)
        yield priority, Task(description, partial(execute_run, cache, run, path), path, input_paths, seconds)


def list_unfinished_tasks(studies: Sequence[tuple[Estimator, StudyResults]]) -> list[Task]:
    """Return each task once, by priority. Retrieval comes first, unless no unfinished result needs it."""
    entries = []
    for estimator, results in studies:
        unfinished = [entry for entry in _iterate_study_tasks(estimator, results) if not entry[1].output_path.exists()]
        input_paths = {path for _, task in unfinished for path in task.input_paths if not path.exists()}
        if input_paths & estimator.cache.query_chunks.keys():
            entries += [((0, len(task.input_paths)), task) for task in _iterate_retrieval_tasks(estimator)]
        entries += unfinished
    tasks = {task.output_path: task for _, task in sorted(entries, key=lambda entry: entry[0])}
    return [task for path, task in tasks.items() if not path.exists()]
