"""Exact search against bert-score, which has no index and gets a part of the same pairs."""

import json
import random
import time
from argparse import Namespace
from pathlib import Path

from sections.processes import measure_peer_seconds
from sidelight import ReadOptions
from sidelight.encoder.checkpoint import resolve_checkpoint
from sidelight.formats.raw import read_passages
from sidelight.retrieval.indexing import build_index
from sidelight.retrieval.search import open_searcher

PAPER_CORPUS = ("ncbi/train.tsv", "wnut17/wnut17train.conll", "conllpp/conllpp_train.txt", "bc5cdr/train.tsv")
ENCODER, LAYER = "sentence-transformers/all-MiniLM-L6-v2", 6
QUERY_COUNT, PEER_QUERY_COUNT, PEER_PASSAGE_COUNT = 256, 32, 256


def _sample_texts(data_directory: Path, names: tuple[str, ...], count: int) -> list[str]:
    passages = read_passages([data_directory / name for name in names], ReadOptions())
    return random.Random(0).sample(sorted({passage.text for passage in passages}), count)


def run_search(options: Namespace, work_directory: Path) -> None:
    passages = _sample_texts(options.data_directory, PAPER_CORPUS, options.passages)
    queries = _sample_texts(options.data_directory, ("ncbi/devel.tsv", "wnut17/emerging.dev.conll"), QUERY_COUNT)
    corpus_path, pairs_path = work_directory / "corpus.txt", work_directory / "pairs.json"
    corpus_path.write_text("\n".join(passages))
    peer_passages = passages[:PEER_PASSAGE_COUNT]
    pairs_path.write_text(json.dumps([queries[:PEER_QUERY_COUNT], peer_passages]))
    build_index([corpus_path], work_directory / "search-index", retrieval_encoder=ENCODER, device="cpu")
    searcher = open_searcher(work_directory / "search-index", exact=True, device="cpu")
    searcher.find_hits(queries[:1], 1)
    for _ in range(options.rounds):
        start_time = time.perf_counter()
        searcher.find_hits(queries, 1)
        rate = len(queries) * len(passages) / (time.perf_counter() - start_time)
        peer_seconds = measure_peer_seconds("bert_score_search.py", resolve_checkpoint(ENCODER), LAYER, pairs_path)
        peer_rate = PEER_QUERY_COUNT * len(peer_passages) / peer_seconds
        print(f"Sidelight {rate:,.0f} pairs/s, bert-score {peer_rate:,.0f}; ratio {rate / peer_rate:.0f}")
