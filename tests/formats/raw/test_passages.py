import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.document import Passage
from sidelight.formats.raw import read_passages
from sidelight.formats.raw.passages import MAX_PASSAGE_BYTES


@pytest.fixture(scope="module")
def write_corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("passages") / "corpus"

    def write(content):
        path.write_bytes(content.encode())
        return path

    return write


def test_line_is_a_passage(write_corpus):
    path = write_corpus("One. Two.\r\n \r\n Three \r\n")
    assert list(read_passages([path])) == [Passage("One. Two.", str(path), 1), Passage("Three", str(path), 3)]


@given(
    st.lists(
        st.tuples(st.sampled_from(["word ", "End. ", "x", "日", "。", "🌊", " "]), st.integers(1, 1200)), max_size=4
    )
)
def test_long_line_is_split_without_loss(write_corpus, runs):
    text = "".join(fragment * count for fragment, count in runs)
    path = write_corpus(text)
    passages = list(read_passages([path]))
    assert "".join("".join(passage.text for passage in passages).split()) == "".join(text.split())
    assert all(0 < len(passage.text.encode()) <= MAX_PASSAGE_BYTES and passage.line == 1 for passage in passages)
    assert [passage.text for passage in read_passages([path], split_long=False)] == list(filter(None, [text.strip()]))


def test_long_line_is_split_between_words(write_corpus):
    passages = read_passages([write_corpus("abcdef " * 1000)])
    assert {word for passage in passages for word in passage.text.split()} == {"abcdef"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("-DOCSTART- O\n\nAnn B-PER\nleft O\n\nBo B-PER\n", ["Ann left", "Bo"]),
        ('{"text": "Ann left. Bo came.", "entities": []}', ["Ann left.", "Bo came."]),
        ('{"text": "Ann left. Bo came."}', ["Ann left. Bo came."]),
        ("1|t|A title\n1|a|an abstract.\n", ["A title", "an abstract."]),
    ],
)
def test_labelled_data_gives_sentences(write_corpus, content, expected):
    assert [passage.text for passage in read_passages([write_corpus(content)])] == expected


def test_corpus_of_the_paper(shared_directory):
    names = ("ncbi/train.tsv", "wnut17/wnut17train.conll", "conllpp/conllpp_train.txt", "bc5cdr/train.tsv")
    passages = read_passages([shared_directory / "datasets" / name for name in names])
    assert len({passage.text for passage in passages}) == 25_931


@pytest.mark.parametrize("name", ["biomedical", "social", "web-snippets"])
def test_shared_corpus_is_read_as_lines(shared_directory, name):
    path = shared_directory / "corpora" / f"{name}.txt.gz"
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        assert [passage.text for passage in read_passages([path], split_long=False)] == list(map(str.strip, stream))
