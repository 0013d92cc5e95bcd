from dataclasses import replace

import pytest

from sidelight import Document, ReadOptions
from sidelight.retrieval.bm25 import TextTerms
from sidelight.retrieval.corpus import Corpus, read_corpus
from sidelight.retrieval.entity_prior import LabelledText, fit_entity_prior
from sidelight.retrieval.retriever import Retriever
from sidelight.retrieval.settings import DEFAULT_BM25_SETTINGS
from sidelight.segmentation import Segmenter


@pytest.fixture
def create_retriever(tmp_path):
    def create(passages, **settings):
        filler = [f"we saw the harbour and the bridge number {index}" for index in range(50)]
        (tmp_path / "corpus.txt").write_text("\n".join(passages + filler), encoding="utf-8")
        corpus = read_corpus([tmp_path / "corpus.txt"], ReadOptions(format="text"))
        return Retriever(replace(DEFAULT_BM25_SETTINGS, **settings), corpus)

    return create


def retrieve_texts(retriever, text):
    return [context.text for context in retriever.retrieve_contexts([text])[0]]


def test_contexts_cover_different_entities(create_retriever):
    passages = ["Galway is a port", "rain fell on Galway", "Oslo has a fjord", "snow covers Oslo", "trams cross Oslo"]
    texts = retrieve_texts(create_retriever(passages, top_k=2), "we saw Galway and the Oslo harbour")
    assert texts == ["Galway is a port", "Oslo has a fjord"]


def test_context_is_cut_around_the_entity(create_retriever):
    retriever = create_retriever(["a b c d e f, g (Galway) h i. j k l m"], window_words=5)
    assert retrieve_texts(retriever, "we saw Galway") == ["f, g (Galway) h i."]


def test_duplicates_near_duplicates_and_repeats_are_skipped(create_retriever):
    passages = ["We saw Galway at dawn!", "RT we saw Galway at dawn", "Galway is a port", "Galway is a port too"]
    assert retrieve_texts(create_retriever(passages), "we saw Galway at dawn") == ["Galway is a port"]


@pytest.mark.parametrize("text", ["we saw the bridge", "?!", "we saw Atlantis"])
def test_sentence_with_nothing_to_look_up_has_no_context(create_retriever, text):
    assert retrieve_texts(create_retriever(["Galway is a port"]), text) == []


def test_japanese_is_retrieved_without_spaces(create_retriever):
    retriever = create_retriever(["京都の東に山がある", "東京は大きな都市だ"], top_k=1)
    assert retrieve_texts(retriever, "東京へ") == ["東京は大きな都市だ"]


def test_prior_of_a_fold_has_not_seen_that_fold():
    examples = [LabelledText(f"we saw name{index} there", [(7, 12)], index) for index in range(10)]
    prior, fold_priors = fit_entity_prior(examples, Corpus())
    (name_hash,) = TextTerms.from_text("name3").hashes.tolist()
    assert prior.lexicon[name_hash] == (1, 1)
    assert [fold for fold, fold_prior in enumerate(fold_priors) if name_hash not in fold_prior.lexicon] == [3]
    (probabilities,) = prior.predict_probabilities([TextTerms.from_text("we saw name77 there")], Corpus())
    assert (probabilities > 0.5).tolist() == [False, False, True, False]


def test_document_contexts_never_cross_documents():
    texts = ["The port of Galway is old. It rained. We left Galway.", "They like Galway."]
    documents = [Document(text, sentences=tuple(Segmenter().split_sentences(Document(text)))) for text in texts]
    retriever = Retriever(replace(DEFAULT_BM25_SETTINGS, document_mentions=1, neighbor_words=2))
    first, second = retriever.attach_contexts(documents)
    assert [context.text for context in first.sentences[2].contexts] == ["The port of Galway is old.", "It rained."]
    assert second.sentences[0].contexts == ()
