import re
from itertools import chain

import pytest

from sidelight.document import Document, Entity, Sentence
from sidelight.formats import read_documents
from sidelight.segmentation import Segmenter, fit_segmenter


def build_tokenised_document(text):
    word_spans = tuple(match.span() for match in re.finditer(r"\S+", text))
    return Document(text, sentences=(Sentence(text, word_spans),), is_tokenised=True)


def read_dataset(path):
    return list(read_documents(path))


def split_text(segmenter, text):
    return " ".join(text[start:end] for start, end in segmenter.split_words(text))


@pytest.mark.parametrize(
    ("training_text", "expected"),
    [
        ("Tcf - 4 rose by 0 . 5", "Ann ' s e - mail is 1 . 5 @ bo"),
        ("the EU-wide ban 's cost is 0.5", "Ann 's e-mail is 1.5 @bo"),
        ("it's a pre-show @ home", "Ann's e-mail is 1.5 @ bo"),
    ],
)
def test_tokenised_data_decides_the_rules(training_text, expected):
    segmenter = fit_segmenter([build_tokenised_document(training_text)])
    assert split_text(segmenter, "Ann's e-mail is 1.5 @bo") == expected


def test_gold_spans_decide_the_rules():
    documents = [Document("A Berlin-based firm, AT&T.", (Entity(2, 8, "Berlin", "LOC"),))]
    assert split_text(fit_segmenter(documents), "Paris-based AT&T") == "Paris - based AT&T"


def test_no_evidence_gives_the_default():
    assert fit_segmenter([]) == fit_segmenter([build_tokenised_document("Ann left")]) == Segmenter()


def test_raw_abstracts_are_segmented_as_ncbi_is(shared_directory):
    datasets = shared_directory / "datasets"
    segmenter = fit_segmenter(read_dataset(datasets / "ncbi/train.tsv"))
    expected = [sentence.words for item in read_dataset(datasets / "ncbi/devel.tsv") for sentence in item.sentences]
    documents = read_dataset(datasets / "ncbi-pubtator/NCBIdevelopset_corpus.txt")
    actual = [sentence.words for document in documents for sentence in segmenter.split_sentences(document)]
    assert sorted(chain(*actual)) == sorted(chain(*expected))
    assert len(set(map(tuple, actual)) & set(map(tuple, expected))) > 0.9 * len(expected)


def test_wnut_keeps_posts_urls_and_mentions_whole(shared_directory):
    segmenter = fit_segmenter(read_dataset(shared_directory / "datasets/wnut17/wnut17train.conll"))
    (sentence,) = segmenter.split_sentences(Document("@a_b Hi. See http://t.co/x #tag"))
    assert sentence.words == ["@a_b", "Hi", ".", "See", "http://t.co/x", "#tag"]
