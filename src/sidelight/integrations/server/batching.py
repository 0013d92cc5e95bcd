"""A queue that merges concurrent requests into batches for one worker thread."""

import asyncio
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from sidelight.chunking import split_into_chunks
from sidelight.document import Document

# A batch this large takes seconds on a CPU. Larger requests are queued in parts, so that others run in between.
BATCH_CHARACTERS = 16_000
MAX_BATCH_DELAY_SECONDS = 0.05
MAX_BATCH_DELAY_RATIO = 0.1

Options = TypeVar("Options", bound=Hashable)
Result = TypeVar("Result")


@dataclass(eq=False)
class _Job(Generic[Options, Result]):
    options: Options
    documents: list[Document]
    future: asyncio.Future[list[Result]]

    def count_characters(self) -> int:
        return sum(len(document.text) for document in self.documents)


class BatchQueue(Generic[Options, Result]):
    """Jobs with equal options share a call of `process_batch`, which returns one result for each document."""

    def __init__(self, process_batch: Callable[[Options, list[Document]], list[Result]], executor: Executor) -> None:
        self._process_batch = process_batch
        self._executor = executor
        self._jobs: dict[_Job[Options, Result], None] = {}
        self._job_added = asyncio.Event()

    async def process_documents(self, options: Options, documents: Sequence[Document]) -> list[Result]:
        """Return the results of `documents`. Cancellation removes the remaining ones from the queue."""
        results: list[Result] = []
        for part in split_into_chunks(documents, lambda document: len(document.text), BATCH_CHARACTERS):
            job: _Job[Options, Result] = _Job(options, part, asyncio.get_running_loop().create_future())
            self._jobs[job] = None
            self._job_added.set()
            try:
                results += await job.future
            finally:
                self._jobs.pop(job, None)
        return results

    async def run_batches(self) -> None:
        """Process the queue until the task is cancelled."""
        while True:
            await self._wait_for_jobs(1)
            start_time = time.monotonic()
            job_count = await self._run_batch(self._take_batch())
            # Clients that were just answered usually send again at once. Without this delay they would form separate,
            # smaller batches for good. A single client is never delayed.
            delay = min(MAX_BATCH_DELAY_SECONDS, MAX_BATCH_DELAY_RATIO * (time.monotonic() - start_time))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wait_for_jobs(len(self._jobs) + job_count), delay)

    async def _wait_for_jobs(self, job_count: int) -> None:
        while len(self._jobs) < job_count:
            self._job_added.clear()
            await self._job_added.wait()

    def _take_batch(self) -> list[_Job[Options, Result]]:
        options = next(iter(self._jobs)).options
        matching_jobs = (job for job in self._jobs if job.options == options)
        batch = next(split_into_chunks(matching_jobs, _Job.count_characters, BATCH_CHARACTERS))
        for job in batch:
            del self._jobs[job]
        return batch

    async def _run_batch(self, jobs: list[_Job[Options, Result]]) -> int:
        """Return the number of jobs. After a failure each runs alone, so that one request cannot fail another."""
        documents = [document for job in jobs for document in job.documents]
        try:
            loop = asyncio.get_running_loop()
            results = iter(await loop.run_in_executor(self._executor, self._process_batch, jobs[0].options, documents))
        except Exception as error:
            if len(jobs) > 1:
                return sum([await self._run_batch([job]) for job in jobs])
            if not jobs[0].future.done():
                jobs[0].future.set_exception(error)
            return 1
        for job in jobs:
            job_results = [next(results) for _ in job.documents]
            if not job.future.done():
                job.future.set_result(job_results)
        return len(jobs)
