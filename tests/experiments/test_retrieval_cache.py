import numpy as np
import pytest

from sidelight import Context, Document, Entity, Sentence
from sidelight.encoder.hardware import select_hardware
from sidelight.experiments.config import read_config
from sidelight.experiments.coverage import compare_gaps, count_covered
from sidelight.experiments.retrieval_cache import RetrievalCache
from sidelight.experiments.splits import read_splits
from sidelight.experiments.study import resolve_study
from sidelight.retrieval.exact_search import ExactSearcher
from sidelight.retrieval.language_model import KneserNeyModel
from sidelight.retrieval.settings import RetrievalSettings
from sidelight.retrieval.token_vectors import TokenEncoder
from sidelight.segmentation import Segmenter


def test_each_ranking_of_one_pass_equals_its_own_search(config_path, tiny_encoder_directory, tmp_path):
    (config,), hardware = read_config(config_path), select_hardware("cpu", "fp32")
    cache = RetrievalCache(resolve_study(config, config.validate_settings(), allow_pickle=False), tmp_path)
    cache.build_index()
    cache.encode_corpus(hardware)
    cache.compute_perplexities(hardware)
    ((path, texts),) = cache.query_chunks.items()
    cache.search_chunk(path, texts, hardware)
    encoder = TokenEncoder.from_checkpoint(str(tiny_encoder_directory), None, hardware)
    language_model = KneserNeyModel.fit([item.text for item in read_splits(cache.study.data).dataset.sentences])
    rankings = []
    for name, model, settings in [
        ("bertscore", None, RetrievalSettings()),
        ("equation-1@0.1", language_model, RetrievalSettings(alpha=0.1)),
        ("equation-1@0.75", language_model, RetrievalSettings(alpha=0.75)),
        ("equation-1-unstandardized@0.75", language_model, RetrievalSettings(alpha=0.75, standardize=False)),
    ]:
        hit_lists = ExactSearcher(cache.open_corpus(), encoder, model, settings).find_hits(texts, 1)
        assert list(cache.read_contexts(name).values()) == [[Context(hit.text)] for (hit,) in hit_lists]
        rankings.append(tuple(hit.text for (hit,) in hit_lists))
    assert len(set(rankings)) == 4


@pytest.mark.parametrize(
    ("context", "expected"),
    [("to La Paz.", (2, 2, 1, 1)), ("Paz, La Rioja", (2, 2, 0, 1)), ("la Paz", (1, 2, 0, 1)), ("Lava", (0, 2, 0, 1))],
)
def test_coverage_counts_whole_words(context, expected):
    sentence = Sentence("In La Paz", ((0, 2), (3, 5), (6, 9)), (Context(context),))
    document = Document(sentence.text, (Entity(3, 9, "La Paz", "LOC"),), sentences=(sentence,))
    assert count_covered(document, Segmenter().split_words) == expected


def test_a_narrower_gap_is_a_positive_reduction():
    def build_counts(covered_count):
        return np.array([[index < covered_count, 1, 0, 1] for index in range(100)])

    comparison = compare_gaps([build_counts(36), build_counts(6)], [build_counts(56), build_counts(7)])
    assert comparison.difference == pytest.approx(0.19)
    assert comparison.p_value < 0.01
