import gzip
import itertools
import json
import math
import random

import pytest
from filelock import FileLock

from sidelight import SidelightError
from sidelight.artifacts.manifest import read_manifest
from sidelight.formats import ReadOptions
from sidelight.retrieval import corpus as corpus_module
from sidelight.retrieval import token_vectors
from sidelight.retrieval.bm25 import Bm25Searcher
from sidelight.retrieval.corpus import read_corpus
from sidelight.retrieval.indexing import build_index
from sidelight.retrieval.random_search import RandomSearcher


def write_lines(path, lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def test_identical_passages_are_merged_across_kinds_of_input(tmp_path):
    build_index([write_lines(tmp_path / "a.txt", ["Cork is wet .", "cork is wet ."])], tmp_path / "first")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress("Cork is wet .\n東京に住む。\n".encode()))
    (tmp_path / "c.conll").write_text("Cork\tB-LOC\nis\tO\nwet\tO\n.\tO\n\nInes\tB-PER\nswam\tO\n")
    corpus = build_index([tmp_path / name for name in ("first", "b.txt.gz", "c.conll")], tmp_path / "second")
    assert list(corpus.iterate_texts()) == ["Cork is wet .", "cork is wet .", "東京に住む。", "Ines swam"]
    assert (corpus.get_hit(2, 0).source, corpus.get_hit(2, 0).line) == (str(tmp_path / "b.txt.gz"), 2)


def test_paper_corpus_has_25931_passages(shared_directory):
    names = "ncbi/train.tsv", "wnut17/wnut17train.conll", "conllpp/conllpp_train.txt", "bc5cdr/train.tsv"
    assert len(read_corpus([shared_directory / "datasets" / name for name in names], ReadOptions())) == 25_931


@pytest.mark.parametrize("seed", range(3))
def test_bm25_equals_a_direct_computation_over_several_shards(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(corpus_module, "_SHARD_PASSAGES", 17)
    generator = random.Random(seed)
    query, *texts = dict.fromkeys(
        " ".join(generator.choices("abcdefghijkl", k=generator.randint(2, 9))) for _ in range(60)
    )
    corpus = read_corpus([write_lines(tmp_path / "corpus.txt", texts)], ReadOptions(format="text"))

    def list_terms(text):
        words = text.split()
        return {*words, *itertools.pairwise(words)}

    def compute_score(text):
        counts = [sum(term in list_terms(other) for other in texts) for term in list_terms(text) & list_terms(query)]
        length_ratio = len(text.split()) * len(texts) / sum(len(other.split()) for other in texts)
        idf = sum(math.log(1 + (len(texts) - count + 0.5) / (count + 0.5)) for count in counts)
        return idf * 2.2 / (1 + 1.2 * (0.25 + 0.75 * length_ratio))

    (hits,) = Bm25Searcher(corpus).find_hits([query.upper()], 5)
    assert [hit.score for hit in hits] == pytest.approx(sorted(map(compute_score, texts), reverse=True)[:5])
    assert [hit.score for hit in hits] == pytest.approx([compute_score(hit.text) for hit in hits])


def test_random_hits_depend_only_on_the_text_and_exclude_duplicates(data_directory):
    corpus = read_corpus([data_directory / "corpus.txt"], ReadOptions())
    searcher, queries = RandomSearcher(corpus, 0), [text.upper() for text in corpus.iterate_texts()]
    hit_lists = searcher.find_hits(queries, 8)
    assert hit_lists[::-1] == searcher.find_hits(queries[::-1], 8)
    assert len({hits[0].text for hits in hit_lists}) > 3
    assert all(len(hits) == 8 and line not in [hit.line for hit in hits] for line, hits in enumerate(hit_lists, 1))


def test_interrupted_index_resumes_without_repeating_work(
    tmp_path, monkeypatch, data_directory, tiny_encoder_directory
):
    monkeypatch.setattr(token_vectors, "_PART_PASSAGES", 4)
    paths, options = [data_directory / "corpus.txt"], {"retrieval_encoder": str(tiny_encoder_directory)}
    build_index(paths, tmp_path / "unbroken", **options)
    quantize_vectors, calls = token_vectors.quantize_vectors, []

    def fail_on_third_call(vectors):
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return quantize_vectors(vectors)

    monkeypatch.setattr(token_vectors, "quantize_vectors", fail_on_third_call)
    with pytest.raises(KeyboardInterrupt):
        build_index(paths, tmp_path / "resumed", **options)
    with pytest.raises(SidelightError, match="--resume"):
        read_corpus([tmp_path / "resumed"], ReadOptions())
    build_index(paths, tmp_path / "resumed", resume=True, **options)
    assert len(calls) == 4
    assert (tmp_path / "resumed/manifest.json").read_bytes() == (tmp_path / "unbroken/manifest.json").read_bytes()


def test_append_adds_a_shard_and_its_vectors(tmp_path, run_command, data_directory, tiny_encoder_directory):
    index = tmp_path / "index"
    run_command(
        "index", data_directory / "corpus.txt", "--output", index, "--retrieval-encoder", tiny_encoder_directory
    )
    (first_shard,) = read_manifest(index, "index")["shards"]
    added_path = write_lines(tmp_path / "added.txt", ["Omar is a singer who tours each summer", "Lena swam in Oslo"])
    assert "--overwrite" in run_command("index", added_path, "--output", index).stderr
    assert "13 distinct passages" in run_command("index", added_path, "--output", index, "--append").stderr
    assert read_manifest(index, "index")["shards"][0] == first_shard
    result = run_command(
        "search", index, "--text", "Lena swam in Cork", "--top-k", 1, "--lm-data", added_path, "--alpha", 1
    )
    (hit,) = json.loads(result.stdout)["hits"]
    assert (hit["text"], hit["line"], result.stderr) == ("Lena swam in Oslo", 2, "")
    assert 0 < hit["similarity"] < 1 < hit["perplexity"]


def test_second_writer_exits_with_status_2(tmp_path, run_command, data_directory):
    (tmp_path / "index").mkdir()
    with FileLock(tmp_path / "index" / ".sidelight.lock"):
        result = run_command("index", data_directory / "corpus.txt", "--output", tmp_path / "index")
    assert result.returncode == 2
    assert "Another process" in result.stderr


def test_rejected_input_leaves_nothing_that_blocks_the_next_run(tmp_path, run_command, data_directory):
    (tmp_path / "empty.txt").write_text("\n")
    result = run_command("index", tmp_path / "empty.txt", "--output", tmp_path / "index")
    assert result.returncode == 2
    assert "empty" in result.stderr
    assert run_command("index", data_directory / "corpus.txt", "--output", tmp_path / "index").returncode == 0
