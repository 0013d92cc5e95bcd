"""The cluster's resources, its shared directories, and errors that are raised on its workers."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

from sidelight.errors import SidelightError


def count_resource(name: str) -> float:
    # Ray Data would otherwise start a cluster that listens on every network interface.
    if not ray.is_initialized():
        raise SidelightError("Ray is not connected. Call ray.init() first, with the address of your cluster.")
    return ray.cluster_resources().get(name, 0)


@dataclass(frozen=True)
class ActorPool:
    """The actors of a stage, each of which loads one model. By default, `count` is as many as the cluster can run."""

    count: int | None = None
    cpus_per_actor: int = 1
    gpus_per_actor: float = 0

    def build_ray_options(self) -> dict[str, Any]:
        """Return keyword arguments of `map_batches`. The default count leaves one CPU for reading and writing."""
        if self.cpus_per_actor < 1 or self.gpus_per_actor < 0 or (self.count is not None and self.count < 1):
            raise SidelightError(f"{self} is not valid. Give a count and cpus_per_actor of at least 1.")
        limits = [(count_resource("CPU") - 1) // self.cpus_per_actor]
        if self.gpus_per_actor:
            limits.append(count_resource("GPU") / self.gpus_per_actor)
        count = self.count or int(min(limits))
        if count < 1:
            raise SidelightError(f"The cluster cannot run one actor of {self} beside a reading task. Add resources.")
        return {"concurrency": count, "num_cpus": self.cpus_per_actor, "num_gpus": self.gpus_per_actor}


@contextmanager
def create_staging_directory(output_directory: Path) -> Iterator[Path]:
    """Yield a temporary sibling of `output_directory`, which is on the same shared file system."""
    directory = output_directory.with_name(f".{output_directory.name}.{uuid.uuid4().hex[:8]}.tmp")
    directory.mkdir(parents=True)
    try:
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)


@contextmanager
def unwrap_worker_errors() -> Iterator[None]:
    """Raise a worker's SidelightError without the traceback that Ray adds to its message."""
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause is not None and type(cause) is not SidelightError:
            cause = getattr(cause, "cause", None) or cause.__cause__
        if cause is None:
            raise
        raise SidelightError(str(cause)) from None
