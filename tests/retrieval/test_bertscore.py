import bert_score
import numpy as np
import pytest
import torch

from sidelight.encoder.checkpoint import resolve_checkpoint
from sidelight.encoder.hardware import select_hardware
from sidelight.formats import ReadOptions
from sidelight.formats.raw import read_passages
from sidelight.retrieval.bertscore import BertScorer, compute_f1, select_product_dtype
from sidelight.retrieval.corpus import read_corpus
from sidelight.retrieval.exact_search import ExactSearcher
from sidelight.retrieval.language_model import KneserNeyModel
from sidelight.retrieval.settings import RetrievalSettings
from sidelight.retrieval.token_vectors import TokenEncoder, quantize_vectors

HARDWARE = select_hardware("cpu", "fp32")


@pytest.mark.parametrize(
    ("name", "layer"), [("sentence-transformers/all-MiniLM-L6-v2", 6), ("distilbert/distilroberta-base", 5)]
)
def test_scores_equal_bert_score_on_200_real_pairs(shared_directory, name, layer):
    paths = [shared_directory / "datasets/ncbi/devel.tsv"], [shared_directory / "datasets/wnut17/emerging.dev.conll"]
    medical, social = ([passage.text for passage in read_passages(path, ReadOptions())] for path in paths)
    queries, passages = medical[:5] + social[:5], medical[5:15] + social[5:15]
    expected = bert_score.score(
        [query for query in queries for _ in passages],
        passages * len(queries),
        model_type=str(resolve_checkpoint(name)),
        num_layers=layer,
        batch_size=1,  # In a padded batch, bert-score lets a token match the padding at similarity 0.
        device="cpu",
    )[2].reshape(10, 20)
    encoder = TokenEncoder.from_checkpoint(name, None, HARDWARE)
    query_vectors, vectors = encoder.encode_texts(queries), encoder.encode_texts(passages)
    stored = quantize_vectors(vectors)
    for part, dtype, tolerance in [
        (stored | {"vectors": torch.cat(vectors).numpy()}, torch.float32, 1e-4),
        (stored, select_product_dtype(HARDWARE), 0.005),
        (stored, torch.bfloat16, 0.005),
    ]:
        actual = BertScorer(query_vectors, (1, 1), HARDWARE, dtype).score_passages(part)
        np.testing.assert_allclose(actual, expected, atol=tolerance, rtol=0)


def test_negative_precision_or_recall_gives_zero():
    assert compute_f1(torch.tensor([-0.2, -0.1, 0.5]), torch.tensor([0.21, -0.1, 0.5])).tolist() == [0, 0, 0.5]


def test_text_longer_than_the_window_is_encoded_whole(tiny_encoder_directory):
    (vectors,) = TokenEncoder.from_checkpoint(str(tiny_encoder_directory), None, HARDWARE).encode_texts(["Cork " * 200])
    assert len(vectors) == 202


@pytest.mark.parametrize("standardize", [True, False])
def test_equation_1_ranks_passages_and_excludes_duplicates(data_directory, tiny_encoder_directory, standardize):
    corpus = read_corpus([data_directory / "corpus.txt"], ReadOptions())
    encoder = TokenEncoder.from_checkpoint(str(tiny_encoder_directory), None, HARDWARE)
    language_model = KneserNeyModel.fit(["Omar is a singer", "Lena tours"])
    searcher = ExactSearcher(corpus, encoder, language_model, RetrievalSettings(alpha=0.7, standardize=standardize))
    (hits,) = searcher.find_hits(["INES is a singer, who tours each summer!"], 100)
    assert sorted(hit.line for hit in hits) == list(range(2, 13))
    similarities, perplexities = (np.array([getattr(hit, key) for hit in hits]) for key in ("similarity", "perplexity"))
    expected = 0.7 * similarities + 0.3 / perplexities
    if standardize:
        corpus_values = -language_model.compute_log_perplexities(corpus.iterate_texts())
        fluency = (-np.log(perplexities) - corpus_values.mean()) / corpus_values.std()
        expected = 0.7 * (similarities - similarities.mean()) / similarities.std() + 0.3 * fluency
    assert [hit.score for hit in hits] == pytest.approx(sorted(expected, reverse=True), abs=1e-4)
