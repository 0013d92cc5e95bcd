"""Worker processes that execute tasks in order of priority, each once the files that it reads exist."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sidelight.encoder.hardware import Hardware

_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


@dataclass(frozen=True)
class Task:
    """`function` writes `output_path` atomically, so the task is finished if and only if that file exists."""

    description: str
    function: "Callable[[Hardware], None]"
    output_path: Path
    input_paths: Sequence[Path]
    estimated_seconds: float


@dataclass(frozen=True)
class WorkerOptions:
    device: str
    precision: str
    thread_count: int
    log_path: Path


def _initialize_worker(options: WorkerOptions, parent_connection: Connection) -> None:
    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            parent_connection.recv()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(options.thread_count)))
    logging.getLogger("sidelight").setLevel(logging.INFO)


def _execute_task(task: Task, options: WorkerOptions) -> float:
    import torch

    from sidelight.encoder.hardware import select_hardware

    handler = logging.FileHandler(options.log_path, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(task)s: %(message)s", defaults={"task": task.description}))
    logger, start_time = logging.getLogger("sidelight"), time.monotonic()
    logger.handlers = [handler]
    torch.set_num_threads(options.thread_count)
    hardware = select_hardware(options.device, options.precision)
    if hardware.device.type == "cuda":
        torch.cuda.set_device(hardware.device.index or 0)
    try:
        task.function(hardware)
    except Exception:
        logger.exception("Failed.")
        raise
    finally:
        handler.close()
        torch.cuda.empty_cache()
    return time.monotonic() - start_time


def execute_tasks(
    list_tasks: Callable[[], list[Task]], workers: Sequence[WorkerOptions]
) -> Iterator[tuple[Task, Future[float]]]:
    """Yield each task when it ends, with its duration or exception. A failure stops only the tasks that depend on it.

    `list_tasks` returns the unfinished tasks, and is called again whenever one ends. Workers exit with this process.
    """
    context = multiprocessing.get_context("spawn")
    reader, writer = context.Pipe(duplex=False)
    executors: dict[int, ProcessPoolExecutor] = {}
    running: dict[Future[float], tuple[int, Task]] = {}
    started_paths: set[Path] = set()
    with reader, writer:
        while True:
            idle_indices = sorted(set(range(len(workers))) - {index for index, _ in running.values()})
            pending_paths = {task.output_path for _, task in running.values()}
            ready_tasks = [
                task
                for task in list_tasks()
                if task.output_path not in started_paths
                and all(path.exists() and path not in pending_paths for path in task.input_paths)
            ]
            for index, task in zip(idle_indices, ready_tasks, strict=False):
                if index not in executors:
                    executors[index] = ProcessPoolExecutor(1, context, _initialize_worker, (workers[index], reader))
                running[executors[index].submit(_execute_task, task, workers[index])] = index, task
                started_paths.add(task.output_path)
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                index, task = running.pop(future)
                if isinstance(future.exception(), BrokenProcessPool):
                    del executors[index]
                yield task, future
