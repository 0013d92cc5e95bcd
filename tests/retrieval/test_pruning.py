import json
import random
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.formats import ReadOptions
from sidelight.retrieval.bm25 import Bm25Searcher
from sidelight.retrieval.corpus import read_corpus
from sidelight.retrieval.entity_prior import EntityPrior
from sidelight.retrieval.entity_search import EntitySearcher
from sidelight.retrieval.indexing import build_index
from sidelight.retrieval.pruning import select_best_rows
from sidelight.retrieval.settings import RetrievalSettings

DATA_DIRECTORY = Path(__file__).parent / "data"
OPTIONS = ReadOptions(format="text")
SETTINGS = RetrievalSettings("bm25", window_words=12, min_entity_probability=0.15)
create_entity_searcher = partial(EntitySearcher, prior=EntityPrior(), settings=SETTINGS)


def generate_texts(count, seed):
    """Return texts whose word frequencies follow Zipf's law."""
    generator, words = random.Random(seed), [f"{'wW'[rank % 3 == 2]}{rank}" for rank in range(500)]
    cumulative_weights = np.cumsum(1 / np.arange(1, 501)).tolist()
    lengths = [generator.randint(5, 25) for _ in range(count)]
    return [" ".join(generator.choices(words, cum_weights=cumulative_weights, k=length)) for length in lengths]


def create_corpus(directory, texts):
    (directory / "corpus.txt").write_text("\n".join(texts))
    return read_corpus([directory / "corpus.txt"], OPTIONS)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return create_corpus(tmp_path_factory.mktemp("corpus"), generate_texts(5000, 0))


@given(st.integers(0, 600), st.integers(1, 400), st.integers(1, 50))
def test_best_rows_equal_those_of_a_stable_sort(length, count, distinct_count):
    scores = np.random.default_rng(length).integers(distinct_count, size=length).astype(float)
    assert select_best_rows(scores, count).tolist() == sorted(np.argsort(-scores, kind="stable")[:count])


@pytest.mark.parametrize("create_searcher", [Bm25Searcher, create_entity_searcher])
def test_pruned_search_finds_the_unpruned_first_hit(corpus, create_searcher):
    queries = generate_texts(100, 1)
    expected_lists = create_searcher(corpus, is_exhaustive=True).find_hits(queries, 1)
    pairs = zip(create_searcher(corpus).find_hits(queries, 1), expected_lists, strict=True)
    matches = [hits[0].score == pytest.approx(expected[0].score) for hits, expected in pairs if expected]
    assert sum(matches) >= 0.95 * len(matches) > 80


@pytest.mark.parametrize("create_searcher", [Bm25Searcher, create_entity_searcher])
def test_hits_do_not_depend_on_the_other_queries(corpus, create_searcher):
    searcher, queries = create_searcher(corpus), ["", "?", *generate_texts(10, 2), "W2", "unseen"]
    assert searcher.find_hits(queries, 3) == [searcher.find_hits([query], 3)[0] for query in queries]


@pytest.mark.parametrize(("query", "top_k"), [("w0", 5), ("w0 w1 w0", 5), ("w0 w1 W404", 1000)])
def test_frequent_words_give_top_k_hits(corpus, query, top_k):
    assert len({hit.line for hit in Bm25Searcher(corpus).find_hits([query], top_k)[0]}) == top_k


def test_duplicates_do_not_displace_other_candidates(tmp_path):
    duplicates = [f"Cork is wet{'!' * count}" for count in range(400)]
    corpus = create_corpus(tmp_path, [*duplicates, "they say that the south of Cork is wet in most winters"])
    assert [hit.line for hit in Bm25Searcher(corpus).find_hits(["Cork is wet"], 3)[0]] == [401]


def test_lighter_entity_gets_a_context(tmp_path):
    texts = [f"Galway Bay {text}" for text in generate_texts(300, 3)]
    texts += [f"to Oslo {text}" for text in generate_texts(400, 4)]
    corpus = create_corpus(tmp_path, texts + generate_texts(2000, 5))
    (hits,) = create_entity_searcher(corpus).find_hits(["from Galway Bay via Oslo"], 3)
    assert any("Oslo" in hit.text for hit in hits)


def test_index_of_release_0_1_0_gives_its_hits_and_accepts_appends(tmp_path):
    expected = json.loads((DATA_DIRECTORY / "index-0.1.0-hits.json").read_text(encoding="utf-8"))
    corpus = read_corpus([DATA_DIRECTORY / "index-0.1.0"], OPTIONS)
    searchers = Bm25Searcher(corpus), Bm25Searcher(corpus, True), create_entity_searcher(corpus)
    for name, searcher in zip(("bm25", "exhaustive", "entity"), searchers, strict=True):
        assert [[hit.line for hit in hits] for hits in searcher.find_hits(expected["queries"], 3)] == expected[name]
    shutil.copytree(DATA_DIRECTORY / "index-0.1.0", tmp_path / "index")
    (tmp_path / "added.txt").write_text(f"{corpus.get_hit(7, 0).text}\nOslo is cold", encoding="utf-8")
    extended = build_index([tmp_path / "added.txt"], tmp_path / "index", append=True, read_options=OPTIONS)
    assert list(extended.iterate_texts()) == [*corpus.iterate_texts(), "Oslo is cold"]
