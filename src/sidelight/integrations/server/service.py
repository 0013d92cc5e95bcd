"""The work behind the routes. The network runs on one worker thread only."""

import asyncio
import logging
import traceback
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass

from sidelight.document import Document
from sidelight.errors import SidelightError
from sidelight.formats.raw import read_given_texts
from sidelight.formats.records import build_record, serialise_record
from sidelight.integrations.server.batching import BatchQueue
from sidelight.integrations.server.reloading import TaggerPair, TaggerSource
from sidelight.redaction import RedactionSettings, redact_documents

POLL_INTERVAL_SECONDS = 0.25
_WARM_UP_TEXT = "Maria flew to Lisbon."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TagOptions:
    labels: tuple[str, ...] | None = None
    threshold: float | None = None
    retrieval: bool = True
    include_contexts: bool = False


def log_failure(error: BaseException) -> None:
    """Log the type and the stack of `error`. Its message is omitted, because it may quote a request."""
    stack = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A request failed with %s:\n%s", type(error).__name__, stack)


class TaggingService:
    def __init__(self, source: TaggerSource) -> None:
        """Load the files of `source` and run the network once, so that the first request is not slow."""
        self.reload_count = 0
        self.is_stale = False
        self._source = source
        self._executor = ThreadPoolExecutor(1, "sidelight-worker")
        self._executor.submit(self._activate_taggers, source.load_taggers()).result()

    @property
    def has_corpus(self) -> bool:
        return self._taggers.with_retrieval is not self._taggers.without_retrieval

    @asynccontextmanager
    async def run_tasks(self) -> AsyncIterator[None]:
        self._queue = BatchQueue(self._process_batch, self._executor)
        tasks = [asyncio.create_task(self._queue.run_batches()), asyncio.create_task(self._watch_files())]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()

    async def process_texts(self, options: TagOptions | RedactionSettings, texts: Sequence[str]) -> str:
        """Return the JSON of the reply."""
        records = await self._queue.process_documents(options, list(read_given_texts(texts)))
        return f'{{"documents": [{", ".join(records)}]}}'

    def _process_batch(self, options: TagOptions | RedactionSettings, documents: list[Document]) -> list[str]:
        tagger = self._taggers.with_retrieval
        if isinstance(options, RedactionSettings):
            records = (build_record(item.document) for item in redact_documents(tagger, documents, options))
        else:
            tagger = tagger if options.retrieval else self._taggers.without_retrieval
            results = tagger.tag_documents(documents, options.labels, options.threshold)
            records = (build_record(document, options.include_contexts) for document in results)
        return list(map(serialise_record, records))

    def _activate_taggers(self, taggers: TaggerPair) -> None:
        taggers.with_retrieval.tag_texts([_WARM_UP_TEXT])
        self._taggers = taggers

    async def _watch_files(self) -> None:
        while True:
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
            if await asyncio.to_thread(self._source.poll_files):
                await self._reload_files()

    async def _reload_files(self) -> None:
        try:
            taggers = await asyncio.to_thread(self._source.load_taggers)
            await asyncio.get_running_loop().run_in_executor(self._executor, self._activate_taggers, taggers)
        except Exception as error:
            self.is_stale = True
            cause = str(error) if isinstance(error, SidelightError) else repr(error)
            logger.warning("The previous gazetteer and corpus stay in use until this is corrected: %s", cause)
        else:
            self.is_stale = False
            self.reload_count += 1
            logger.info("Reloaded the gazetteer and the corpus.")
