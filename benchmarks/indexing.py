"""Measure the index: its build against bm25s, its search against tagging, and its growth to millions of passages.

The large corpus is recombined text: each passage joins the start of one real passage to the end of another. It is
written to a temporary directory (about 4 GB at its peak) and deleted. Times are CPU seconds, except for tagging.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import batched
from pathlib import Path
from tempfile import TemporaryDirectory

from sections.processes import measure_peer_seconds

from sidelight import ReadOptions, load_tagger
from sidelight.formats.raw import read_passages
from sidelight.retrieval.bm25 import Bm25Searcher
from sidelight.retrieval.corpus import Corpus, read_corpus
from sidelight.retrieval.entity_prior import EntityPrior
from sidelight.retrieval.entity_search import EntitySearcher
from sidelight.retrieval.indexing import build_index
from sidelight.retrieval.searcher import Searcher
from sidelight.retrieval.settings import DEFAULT_BM25_SETTINGS

QUERY_FILES = ("ncbi/test.tsv", "wnut17/emerging.test.annotated", "conllpp/conllpp_test.txt")
QUERIES_PER_FILE, TIMED_CHUNK_QUERIES, ROUND_COUNT = 200, 100, 3
TEXT_OPTIONS = ReadOptions(format="text")
SEARCHERS: dict[str, Callable[..., Searcher]] = {
    "contexts": partial(EntitySearcher, prior=EntityPrior(), settings=DEFAULT_BM25_SETTINGS),
    "search command": Bm25Searcher,
}


def sample_queries(data_directory: Path) -> list[str]:
    text_lists = ([passage.text for passage in read_passages([data_directory / name])] for name in QUERY_FILES)
    return [text for texts in text_lists for text in random.Random(0).sample(texts, QUERIES_PER_FILE)]


def write_recombined_text(path: Path, texts: Sequence[str], count: int) -> None:
    generator, word_lists = random.Random(0), [words for text in texts if len(words := text.split()) > 1]
    with path.open("w", encoding="utf-8") as stream:
        for _ in range(count):
            first, second = generator.choices(word_lists, k=2)
            words = first[: generator.randrange(1, len(first))] + second[generator.randrange(1, len(second)) :]
            stream.write(" ".join(words) + "\n")


def measure_build(path: Path) -> tuple[float, float]:
    """Index `path` into the directory of its stem. Return CPU seconds and this process's peak gigabytes."""
    start_time = time.process_time()
    build_index([path], path.with_suffix(""), read_options=TEXT_OPTIONS)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return time.process_time() - start_time, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e9


def build_in_subprocess(path: Path) -> tuple[Corpus, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as executor:
        seconds, gigabytes = executor.submit(measure_build, path).result()
    corpus = read_corpus([path.with_suffix("")], TEXT_OPTIONS)
    size_ratio = sum(file.stat().st_size for file in path.with_suffix("").iterdir()) / path.stat().st_size
    print(f"{len(corpus):,} passages: built in {seconds:.1f} s and {gigabytes:.2f} GB; {size_ratio:.2f} × the text")
    return corpus, seconds


def measure_query_seconds(searchers: Sequence[Searcher], queries: Sequence[str], top_k: int) -> list[float]:
    """Return each searcher's time per query. They alternate on each chunk, whose fastest round counts."""
    totals = [0.0] * len(searchers)
    for chunk in batched(queries, TIMED_CHUNK_QUERIES):
        rounds: list[list[float]] = [[] for _ in searchers]
        for _ in range(ROUND_COUNT):
            for searcher, seconds in zip(searchers, rounds, strict=True):
                start_time = time.process_time()
                searcher.find_hits(chunk, top_k)
                seconds.append(time.process_time() - start_time)
        totals = [total + min(seconds) for total, seconds in zip(totals, rounds, strict=True)]
    return [total / len(queries) for total in totals]


def measure_agreement(create_searcher: Callable[..., Searcher], corpus: Corpus, queries: Sequence[str]) -> float:
    """Return the share of queries with an unpruned hit whose first hit is the same passage after pruning."""
    hit_lists, expected_lists = (
        create_searcher(corpus, is_exhaustive=flag).find_hits(queries, 1) for flag in (False, True)
    )
    pairs = [(hits, expected) for hits, expected in zip(hit_lists, expected_lists, strict=True) if expected]
    return sum([hit.line for hit in hits] == [expected[0].line] for hits, expected in pairs) / len(pairs)


def measure_tagging_seconds(model: str, index_directory: Path, queries: Sequence[str]) -> float:
    tagger = load_tagger(model, corpus=index_directory, device="cpu")
    list(tagger.tag_texts(queries[::4]))
    start_time = time.perf_counter()
    list(tagger.tag_texts(queries))
    return (time.perf_counter() - start_time) / len(queries)


def report_shared_corpora(directory: Path, texts: Sequence[str], queries: Sequence[str], model: str) -> None:
    path = directory / "shared.txt"
    path.write_text("\n".join(texts) + "\n", encoding="utf-8")
    corpus, seconds = build_in_subprocess(path)
    peer_seconds = measure_peer_seconds("bm25s_index.py", path, directory / "peer")
    print(f"bm25s: {peer_seconds:.1f} s; ratio {peer_seconds / seconds:.2f}")
    tagging_seconds = measure_tagging_seconds(model, path.with_suffix(""), queries) if model else None
    for top_k in (3, 6):
        (seconds,) = measure_query_seconds([SEARCHERS["contexts"](corpus)], queries, top_k)
        share = f", {seconds / tagging_seconds:.1%} of tagging with {model}" if tagging_seconds else ""
        print(f"contexts, top_k {top_k}: {1000 * seconds:.2f} ms a sentence{share}")
    for name, create_searcher in SEARCHERS.items():
        print(f"{name}: the unpruned first hit for {measure_agreement(create_searcher, corpus, queries):.1%}")


def report_scaling(corpora: Sequence[Corpus], queries: Sequence[str]) -> None:
    for name, create_searcher in SEARCHERS.items():
        small, large = measure_query_seconds([create_searcher(corpus) for corpus in corpora], queries, 3)
        agreements = [f"{measure_agreement(create_searcher, corpus, queries):.1%}" for corpus in corpora]
        print(
            f"{name}: {1000 * small:.2f} and {1000 * large:.2f} ms a query, ratio {large / small:.2f}; "
            f"the unpruned first hit for {' and '.join(agreements)}"
        )


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared_directory", type=Path, help="holds corpora/ and datasets/")
    parser.add_argument("--model", default="dslim/bert-base-NER", help="the tagger to compare with; '' skips it")
    parser.add_argument("--passages", type=int, default=5_000_000, help="size of the large corpus; 0 skips it")
    arguments = parser.parse_args()
    texts = [passage.text for passage in read_passages([arguments.shared_directory / "corpora"], TEXT_OPTIONS)]
    queries = sample_queries(arguments.shared_directory / "datasets")
    with TemporaryDirectory() as name:
        report_shared_corpora(Path(name), texts, queries, arguments.model)
        corpora = []
        for count in (arguments.passages // 10, arguments.passages) if arguments.passages else ():
            write_recombined_text(path := Path(name) / f"recombined-{count}.txt", texts, count)
            corpora.append(build_in_subprocess(path)[0])
        if corpora:
            report_scaling(corpora, queries)


if __name__ == "__main__":
    run_benchmark()
