import asyncio
from concurrent.futures import ThreadPoolExecutor

from sidelight import Document
from sidelight.integrations.server import batching


def run_requests(requests, cancelled_index=None):
    """Queue all (options, texts) requests before the worker starts. Return their results and the batches."""
    batches = []

    def process_batch(options, documents):
        batches.append((options, "".join(document.text for document in documents)))
        return [int(document.text) for document in documents]

    async def run_queue(executor):
        queue = batching.BatchQueue(process_batch, executor)
        tasks = [
            asyncio.create_task(queue.process_documents(key, list(map(Document, texts)))) for key, texts in requests
        ]
        await asyncio.sleep(0)
        if cancelled_index is not None:
            tasks[cancelled_index].cancel()
        worker = asyncio.create_task(queue.run_batches())
        results = await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 30)
        assert not worker.done()
        return results

    with ThreadPoolExecutor(1) as executor:
        return asyncio.run(run_queue(executor)), batches


def test_requests_with_equal_options_share_a_batch():
    results, batches = run_requests([("a", "12"), ("b", "3"), ("a", "4")])
    assert (results, batches) == ([[1, 2], [3], [4]], [("a", "124"), ("b", "3")])


def test_a_large_request_lets_others_run_between_its_parts(monkeypatch):
    monkeypatch.setattr(batching, "BATCH_CHARACTERS", 2)
    results, batches = run_requests([("a", "123456"), ("b", "7")])
    assert (results, batches[1]) == ([[1, 2, 3, 4, 5, 6], [7]], ("b", "7"))


def test_a_failure_affects_only_its_own_request():
    (first, second, third), _ = run_requests([("a", "1"), ("a", "x"), ("a", "3")])
    assert (first, type(second), third) == ([1], ValueError, [3])


def test_a_cancelled_request_is_not_processed():
    assert run_requests([("a", "1"), ("a", "2")], cancelled_index=0)[1] == [("a", "2")]
