"""An experiment from its configuration to its report."""

import logging
import os
from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial
from pathlib import Path

import torch

from sidelight.artifacts.job import LOCK_NAME, check_outside_inputs, lock_directory
from sidelight.encoder.hardware import Hardware, select_hardware
from sidelight.errors import SidelightError
from sidelight.experiments.config import read_config
from sidelight.experiments.estimation import Estimator, measure_operation_rate
from sidelight.experiments.planning import build_plan
from sidelight.experiments.records import CACHE_NAME, PLAN_NAME
from sidelight.experiments.report import write_report
from sidelight.experiments.results import StudyResults
from sidelight.experiments.retrieval_cache import RetrievalCache
from sidelight.experiments.study import resolve_study
from sidelight.experiments.tasks import list_unfinished_tasks
from sidelight.experiments.workers import Task, WorkerOptions, execute_tasks
from sidelight.extras import require_extra

logger = logging.getLogger(__name__)

LOG_NAME = "experiment.log"
_PRIOR_SHARE = 0.03  # The weight of the first estimate, which keeps a few short tasks from deciding the correction.


def run_experiment(
    config: str | Path,
    output_directory: str | Path,
    *,
    overrides: Sequence[str] = (),
    datasets: Sequence[str] = (),
    worker_count: int | None = None,
    estimate_only: bool = False,
    device: str = "auto",
    precision: str = "auto",
    allow_pickle: bool = False,
) -> None:
    """Execute the runs of `config` that `output_directory` lacks, and write the report there.

    Worker processes are spawned, so a script must call this under `if __name__ == "__main__"`.
    """
    require_extra("experiment", "An experiment's report", "matplotlib")
    directory = Path(output_directory)
    configs = [(item, item.validate_settings()) for item in read_config(Path(config), overrides, datasets)]
    hardware = select_hardware(device, precision)
    _check_output_directory(directory)
    caches = [RetrievalCache(resolve_study(*pair, allow_pickle), directory / CACHE_NAME) for pair in configs]
    check_outside_inputs(directory, [path for cache in caches for path in cache.study.corpus_paths])
    workers = assign_workers(hardware, worker_count, directory / LOG_NAME)
    directory.mkdir(parents=True, exist_ok=True)
    with lock_directory(directory):
        (directory / CACHE_NAME).mkdir(exist_ok=True)
        for (study_config, _), cache in zip(configs, caches, strict=True):
            with study_config.attribute_errors("corpus"):
                cache.build_index()
        plan = build_plan(caches)
        sharing_count = 1 if hardware.device.type == "cpu" else len(workers) / len({item.device for item in workers})
        rate = measure_operation_rate(hardware, workers[0].thread_count) / sharing_count
        studies = [
            (Estimator.from_cache(cache, rate, hardware.device.type != "cpu"), StudyResults(study_plan, directory))
            for cache, study_plan in zip(caches, plan.studies, strict=True)
        ]
        tasks = list_unfinished_tasks(studies)
        duration = _format_duration(tasks, len(workers))
        logger.info("%d task(s) to do on %d worker(s). Estimated time: %s.", len(tasks), len(workers), duration)
        if estimate_only:
            return
        plan.save(directory / PLAN_NAME)
        failure_count = _execute_with_progress(partial(list_unfinished_tasks, studies), workers)
        write_report(directory)
    if failure_count:
        raise SidelightError(
            f"{failure_count} task(s) failed, so the report is incomplete. "
            f"Correct the cause, which {directory / LOG_NAME} details, and repeat the command."
        )


def _check_output_directory(directory: Path) -> None:
    if directory.is_file():
        raise SidelightError(f"--output {directory} is a file. Give a directory.")
    names = {path.name for path in directory.glob("*")}
    if names and PLAN_NAME not in names and not (LOCK_NAME in names and names <= {LOCK_NAME, CACHE_NAME}):
        raise SidelightError(f"--output {directory} is not empty and is not an experiment. Choose a new directory.")


def assign_workers(hardware: Hardware, worker_count: int | None, log_path: Path) -> list[WorkerOptions]:
    """Return one worker for each GPU or, without one, for each core. More workers share the devices in turn."""
    core_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    devices = [str(hardware.device)]
    if devices == ["cuda"]:
        devices = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    count = worker_count or (core_count if devices == ["cpu"] else len(devices))
    thread_count = max(1, core_count // count)
    return [WorkerOptions(devices[i % len(devices)], hardware.precision, thread_count, log_path) for i in range(count)]


def _format_duration(tasks: Sequence[Task], worker_count: int, factor: float = 1.0) -> str:
    durations = [factor * task.estimated_seconds for task in tasks]
    return str(timedelta(seconds=round(max([sum(durations) / worker_count, *durations]))))


def _execute_with_progress(list_tasks: Callable[[], list[Task]], workers: Sequence[WorkerOptions]) -> int:
    """Return the number of failures. The estimate is corrected by the measured durations."""
    failure_count = 0
    measured_seconds = estimated_seconds = _PRIOR_SHARE * sum(task.estimated_seconds for task in list_tasks())
    for task, future in execute_tasks(list_tasks, workers):
        if error := future.exception():
            failure_count += 1
            logger.warning("%s failed: %s", task.description, str(error) or type(error).__name__)
            continue
        measured_seconds += future.result()
        estimated_seconds += task.estimated_seconds
        tasks = list_tasks()
        duration = _format_duration(tasks, len(workers), measured_seconds / estimated_seconds)
        logger.info(
            "Finished %s in %.0f s. Left: %d, about %s.", task.description, future.result(), len(tasks), duration
        )
    return failure_count
