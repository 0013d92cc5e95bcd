"""Run `sidelight serve` on a free loopback port, and measure it.

throughput: concurrent clients that send single sentences, against the library's batches, alternating in one run.
soak: valid, malformed, oversized and abandoned requests, with the server's memory (Linux). Use a tiny model.
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sidelight

CLIENT_COUNT = 32
SOAK_WEIGHTS = {"tag": 60, "redact": 20, "malformed": 10, "oversized": 2, "too many": 2, "abandoned": 3, "truncated": 3}
MALFORMED_BODIES = [b"", b"{", b"\xff\xfe\xfd", b"[" * 5000, b'{"texts": 1}', b'{"texts": [null]}', b'{"text": "a"}']


class Connection:
    """A minimal keep-alive HTTP client. A general one would take a large share of the cores from the server."""

    def __init__(self, port: int) -> None:
        self._port, self._writer = port, None

    async def send_request(self, path: str, body: bytes, length: int | None = None) -> None:
        if self._writer is None:
            self._reader, self._writer = await asyncio.open_connection("127.0.0.1", self._port)
        header = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(body)}\r\n\r\n"
        self._writer.write(header.encode() + body)
        await self._writer.drain()

    async def read_reply(self) -> tuple[int, dict]:
        header = await asyncio.wait_for(self._reader.readuntil(b"\r\n\r\n"), 120)
        body = await self._reader.readexactly(int(re.search(rb"content-length: (\d+)", header)[1]))
        return int(header.split()[1]), json.loads(body)

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        self._writer = None


@contextmanager
def start_server(model: str, precision: str) -> Iterator[tuple[int, int]]:
    """Yield the port and the process id."""
    command = [sys.executable, "-m", "sidelight", "serve", model, "--port", "0", "--precision", precision]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if line.startswith(("Serving", "Error")))
            yield int(re.search(r"127\.0\.0\.1:(\d+)", line)[1]), process.pid
        finally:
            process.terminate()
            print(f"Server log after the start: {process.stderr.read()!r}")


async def run_clients(port: int, items: Iterable, send_item: Callable[[Connection, object], Awaitable[None]]) -> None:
    async def run_client() -> None:
        connection = Connection(port)
        for item in remaining_items:
            await send_item(connection, item)
        connection.close()

    remaining_items = iter(items)
    await asyncio.gather(*(run_client() for _ in range(CLIENT_COUNT)))


def measure_throughput(port: int, tagger: sidelight.Tagger, texts: list[str], round_count: int) -> None:
    async def tag_text(connection: Connection, index: int) -> None:
        await connection.send_request("/tag", json.dumps({"texts": [texts[index]]}).encode())
        (document,) = (await connection.read_reply())[1]["documents"]
        served.update((index, item["start"], item["end"], item["label"]) for item in document["entities"])

    tagger.tag_texts(texts[:CLIENT_COUNT])
    served, ratios = set(), []
    for _ in range(round_count):
        start_time = time.perf_counter()
        documents = tagger.tag_texts(texts)
        library_rate = len(texts) / ((middle_time := time.perf_counter()) - start_time)
        asyncio.run(run_clients(port, range(len(texts)), tag_text))
        server_rate = len(texts) / (time.perf_counter() - middle_time)
        ratios.append(server_rate / library_rate)
        print(f"{tagger.precision} sentences/s: library {library_rate:.1f}, server {server_rate:.1f}", flush=True)
    expected = {(index, x.start, x.end, x.label) for index, document in enumerate(documents) for x in document.entities}
    print(f"Median ratio {statistics.median(ratios):.1%}")
    print(f"{len(served & expected)} of {len(served | expected)} entities are the same")


def run_soak(port: int, process_id: int, texts: list[str], request_count: int) -> None:
    async def send_random_request(connection: Connection, index: int) -> None:
        if index % max(1, request_count // 10) == 0:
            print(index, re.search(r"VmRSS:.*", Path(f"/proc/{process_id}/status").read_text())[0], flush=True)
        (kind,) = generator.choices(list(SOAK_WEIGHTS), list(SOAK_WEIGHTS.values()))
        text = f"{generator.choice(texts)} {index % 1000}"  # Distinct among the requests in flight.
        body = json.dumps({"texts": [""] * 1001 if kind == "too many" else [text]}).encode()
        body = generator.choice(MALFORMED_BODIES) if kind == "malformed" else body
        length = {"oversized": 10_000_001, "truncated": len(body) + 1}.get(kind)
        outcome = "not awaited" if kind in ("abandoned", "truncated") else "LOST"
        with suppress(OSError, asyncio.IncompleteReadError):
            await connection.send_request("/redact" if kind == "redact" else "/tag", body, length)
            if outcome == "LOST":
                status, reply = await connection.read_reply()
                is_misrouted = kind == "tag" and status == 200 and reply["documents"][0]["text"] != text
                outcome = "MISROUTED" if is_misrouted else str(status)
        if length or not outcome.isdigit():
            connection.close()
        outcomes[kind, outcome] += 1

    generator, outcomes = random.Random(0), Counter()
    asyncio.run(run_clients(port, range(request_count), send_random_request))
    for (kind, outcome), count in sorted(outcomes.items()):
        print(f"{kind:<10} {outcome:<12} {count:>6}")


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["throughput", "soak"])
    parser.add_argument("model")
    parser.add_argument("file", help="a tokenised, annotated file, whose sentences are sent as raw text")
    parser.add_argument("--count", type=int, help="requests; default: 512 a round, or 20,000 for the soak")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--precision", default="auto")
    arguments = parser.parse_args()
    texts = [sentence.text for document in sidelight.read_documents(arguments.file) for sentence in document.sentences]
    with start_server(arguments.model, arguments.precision) as (port, process_id):
        if arguments.mode == "soak":
            run_soak(port, process_id, texts, arguments.count or 20_000)
        else:
            tagger = sidelight.load_tagger(arguments.model, precision=arguments.precision)
            measure_throughput(port, tagger, random.Random(0).sample(texts, arguments.count or 512), arguments.rounds)


if __name__ == "__main__":
    run_benchmark()
