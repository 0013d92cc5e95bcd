import json

import pytest

from sidelight.encoder.hardware import select_hardware
from sidelight.formats import ReadOptions
from sidelight.retrieval import exact_search, rescoring, vector_cache
from sidelight.retrieval.corpus import read_corpus
from sidelight.retrieval.exact_search import ExactSearcher
from sidelight.retrieval.indexing import build_index
from sidelight.retrieval.language_model import KneserNeyModel
from sidelight.retrieval.rescoring import RescoringSearcher, create_vector_searcher
from sidelight.retrieval.settings import RetrievalSettings
from sidelight.retrieval.token_vectors import TokenEncoder


@pytest.fixture(scope="module")
def encoder(tiny_encoder_directory):
    return TokenEncoder.from_checkpoint(str(tiny_encoder_directory), None, select_hardware("cpu", "fp32"))


@pytest.mark.parametrize(("uses_perplexity", "standardize"), [(False, True), (True, True), (True, False)])
def test_scores_equal_those_of_exhaustive_search(monkeypatch, data_directory, encoder, uses_perplexity, standardize):
    monkeypatch.setattr(vector_cache, "_CACHE_BYTES", 2000)
    corpus = read_corpus([data_directory / "corpus.txt"], ReadOptions())
    language_model = KneserNeyModel.fit(["Omar is a singer", "Lena tours"]) if uses_perplexity else None
    arguments = corpus, encoder, language_model, RetrievalSettings(alpha=0.7, standardize=standardize)
    queries = ["INES is a singer, who tours each summer!", "Cork harbour", "unrelated words"]
    hit_lists = RescoringSearcher(*arguments).find_hits(queries, 100)
    assert list(map(len, hit_lists)) == [11, 12, 12]
    for hits, expected_hits in zip(hit_lists, ExactSearcher(*arguments).find_hits(queries, 100), strict=True):
        for name, tolerance in [("score", 0.1 if uses_perplexity and standardize else 0.01), ("similarity", 0.01)]:
            expected = {hit.line: getattr(hit, name) for hit in expected_hits}
            assert {hit.line: getattr(hit, name) for hit in hits} == pytest.approx(expected, abs=tolerance)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_corpus_of_duplicates_gives_no_hit(tmp_path, encoder):
    (tmp_path / "corpus.txt").write_text("Cork is wet\n")
    corpus = read_corpus([tmp_path / "corpus.txt"], ReadOptions(format="text"))
    searcher = RescoringSearcher(corpus, encoder, None, RetrievalSettings())
    assert list(map(len, searcher.find_hits(["cork is wet!", "Oslo"], 3))) == [0, 1]
    assert searcher.find_hits(["cork is wet!"], 3) == [[]]


@pytest.mark.parametrize("method", ["bertscore", "bertscore-perplexity"])
def test_search_encodes_the_whole_corpus_only_with_exact(
    tmp_path, monkeypatch, run_command, tiny_encoder_directory, method
):
    monkeypatch.setattr(exact_search, "SAMPLE_SIZE", 20)
    path = tmp_path / "corpus.txt"
    path.write_text("\n".join([*(f"It rained {index} times" for index in range(300)), "Lena swam in Oslo"]))
    run_command("index", path, "--output", tmp_path / "index")
    encode_texts, encoded_texts = TokenEncoder.encode_texts, []

    def record_texts(self, texts, *arguments):
        encoded_texts.extend(texts)
        return encode_texts(self, texts, *arguments)

    monkeypatch.setattr(TokenEncoder, "encode_texts", record_texts)
    command = ["search", tmp_path / "index", "--text", "Lena swam in Cork", "--retrieval", method]
    command += ["--retrieval-encoder", tiny_encoder_directory, "--lm-data", path, "--alpha", 1]
    result = run_command(*command)
    assert (json.loads(result.stdout)["hits"][0]["text"], result.stderr) == ("Lena swam in Oslo", "")
    assert len(encoded_texts) < 100
    assert json.loads(run_command(*command, "--exact").stdout)["hits"][0]["text"] == "Lena swam in Oslo"
    assert len(encoded_texts) > 300


def test_model_rescores_only_a_large_corpus_without_vectors(
    tmp_path, monkeypatch, data_directory, tiny_encoder_directory, encoder
):
    def get_searcher_class(corpus):
        return type(create_vector_searcher(corpus, encoder, None, RetrievalSettings()))

    paths = [data_directory / "corpus.txt"]
    assert get_searcher_class(read_corpus(paths, ReadOptions())) is ExactSearcher
    monkeypatch.setattr(rescoring, "MAX_ENCODED_PASSAGES", 11)
    assert get_searcher_class(build_index(paths, tmp_path / "plain")) is RescoringSearcher
    corpus = build_index(paths, tmp_path / "vectors", retrieval_encoder=str(tiny_encoder_directory))
    assert get_searcher_class(corpus) is ExactSearcher
