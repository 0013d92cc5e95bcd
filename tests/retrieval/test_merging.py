import numpy as np
import pytest

from sidelight.formats import ReadOptions
from sidelight.retrieval import corpus as corpus_module
from sidelight.retrieval import deduplication, merging
from sidelight.retrieval.corpus import read_corpus
from sidelight.retrieval.indexing import build_index

OPTIONS = ReadOptions(format="text")


@pytest.fixture
def corpus_paths(tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "_PARTITION_POSTINGS", 50)
    monkeypatch.setattr(deduplication, "_CHUNK_PASSAGES", 4)
    monkeypatch.setattr(deduplication, "_MAX_SET_SIZE", 6)
    paths = [tmp_path / f"{number}.txt" for number in range(6)]
    for number, path in enumerate(paths):
        lines = [
            f"{'?' * number}!",
            *(f"Zoë saw 東京 and Cork {index} times" for index in range(number, 4 * number + 3)),
        ]
        path.write_text("\n".join(lines), encoding="utf-8")
    return paths


def assert_same_arrays(shard, expected_shard):
    assert shard.arrays.keys() == expected_shard.arrays.keys()
    for name, values in expected_shard.arrays.items():
        np.testing.assert_array_equal(shard.arrays[name], values, err_msg=name, strict=True)


@pytest.mark.parametrize("shard_passages", [1, 7])
def test_merged_shards_equal_one_shard_of_all_passages(tmp_path, monkeypatch, corpus_paths, shard_passages):
    (expected_shard,) = read_corpus(corpus_paths, OPTIONS).shards
    assert len(expected_shard) == 6 + 23
    monkeypatch.setattr(corpus_module, "_SHARD_PASSAGES", shard_passages)
    (shard,) = build_index(corpus_paths, tmp_path / "index", read_options=OPTIONS).shards
    assert_same_arrays(shard, expected_shard)
    assert list((tmp_path / "index").glob("shard-*")) == [shard.path]


def test_interrupted_merge_resumes_without_building_shards_again(tmp_path, monkeypatch, corpus_paths):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    (expected_shard,) = read_corpus(corpus_paths, OPTIONS).shards
    monkeypatch.setattr(corpus_module, "_SHARD_PASSAGES", 7)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(merging, "_merge_posting_lists", interrupt)
        build_index(corpus_paths, tmp_path / "index", read_options=OPTIONS)
    monkeypatch.delattr(corpus_module, "build_search_arrays")
    (shard,) = build_index(corpus_paths, tmp_path / "index", resume=True, read_options=OPTIONS).shards
    assert_same_arrays(shard, expected_shard)


def test_appends_keep_the_shard_count_bounded(tmp_path, corpus_paths):
    corpora = [
        build_index([path], tmp_path / "index", append=number > 0, read_options=OPTIONS)
        for number, path in enumerate(corpus_paths)
    ]
    assert [len(corpus.shards) for corpus in corpora] == [1, 2, 3, 1, 2, 3]
    assert list(corpora[-1].iterate_texts()) == list(read_corpus(corpus_paths, OPTIONS).iterate_texts())
