import gzip
import io
import json
import sys

import pytest

from sidelight.errors import InputError, SidelightError
from sidelight.formats import ReadOptions, streams
from sidelight.formats.raw import read_text_documents

PUBMED_XML = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2024//EN" "pubmed_240101.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">11</PMID><Article>
  <Journal><Title>A journal</Title></Journal>
  <ArticleTitle>Role of <i>BRCA1</i> in Ca<sup>2+</sup> uptake</ArticleTitle>
  <Abstract><AbstractText Label="AIM">A &amp; <b><i>β</i></b>
    cells.</AbstractText><AbstractText>Done.</AbstractText></Abstract></Article>
  <CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList>
</MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>12</PMID><Article><ArticleTitle/></Article></MedlineCitation></PubmedArticle>
<DeleteCitation><PMID>13</PMID></DeleteCitation>
</PubmedArticleSet>"""


@pytest.fixture
def read_content(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(name, content, **options):
        data = content.encode()
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return list(read_text_documents([name], ReadOptions(**options)))

    return read


@pytest.mark.parametrize("name", ["a.txt", "a.txt.gz", "a"])
@pytest.mark.parametrize("text", ["", "One, text, two\r\n\r\n three\u2028", "[1] A note.\n{b}"])
def test_text_file_is_one_unmodified_document(read_content, name, text):
    assert [(document.id, document.text) for document in read_content(name, text)] == [(name, text)]


def test_lines_keep_their_numbers(read_content):
    documents = read_content("a.txt", "\ufeffAnn\r\n\r\n Bo\u2028b", lines=True)
    expected = [("a.txt:1", "Ann"), ("a.txt:2", ""), ("a.txt:3", " Bo\u2028b")]
    assert [(document.id, document.text) for document in documents] == expected


@pytest.mark.parametrize(
    "content", [b'{"id": 1, "text": "Ann"}\n', b"id,text\n1,Ann\n", gzip.compress(b"Ann", mtime=0)]
)
def test_standard_input_is_recognised_by_content(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    assert [document.text for document in read_text_documents(["-"])] == ["Ann"]


def test_directory_is_read_in_order(tmp_path, caplog):
    for name in ("b.txt", "a/c.txt", ".hidden/d.txt", "e.pdf", "f.txt", "f.ann"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    documents = list(read_text_documents([tmp_path]))
    assert [document.text for document in documents] == ["a/c.txt", "b.txt", "f.txt"]
    assert documents[-1].id == "f"
    assert "e.pdf" in caplog.text


@pytest.mark.parametrize("is_array", [False, True])
def test_json_gives_one_document_per_record(read_content, is_array):
    records = [{"ID": 0, "Text": "Ann", "meta": {"a": [1]}}, {"text": ""}, {"text": None}, "Bo \ud800"]
    documents = read_content("a.json", json.dumps(records) if is_array else "\n".join(map(json.dumps, records)))
    assert [(document.id, document.text, document.fields) for document in documents] == [
        ("0", "Ann", {"meta": {"a": [1]}}),
        ("a.json:2", "", {}),
        ("a.json:3", "", {}),
        ("a.json:4", "Bo \ud800", {}),
    ]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('["a", "b"]', ["a", "b"]),
        ('{"description": "b", "data": [{"text": "a"}]}', ["a"]),
        ('{"body": "a"}', ["a"]),
        ("[]", []),
        ("", []),
    ],
)
def test_other_json_shapes(read_content, content, expected):
    assert [document.text for document in read_content("a.json", content)] == expected


@pytest.mark.parametrize("content", ["New\tB-LOC\nYork's\tI-LOC\n", '{"tokens": ["New", "York\'s"]}'])
def test_annotated_input_keeps_words_but_not_entities(read_content, content):
    (document,) = read_content("a", content)
    assert (document.id, document.entities, document.sentences[0].words) == ("a:1", (), ["New", "York's"])


@pytest.mark.parametrize("name", ["a.xml.gz", "a"])
def test_pubmed_keeps_inline_markup_text(read_content, name):
    assert [(document.id, document.text, document.line) for document in read_content(name, PUBMED_XML)] == [
        ("11", "Role of BRCA1 in Ca2+ uptake\n\nA & β cells.\n\nDone.", 4),
        ("12", "", 11),
    ]


def test_pubmed_limit_applies_to_each_article(read_content, monkeypatch):
    monkeypatch.setattr(streams, "MAX_DOCUMENT_BYTES", 200_000)
    article = "<MedlineCitation><ArticleTitle>{}</ArticleTitle></MedlineCitation>"
    assert len(read_content("a.xml", f"<PubmedArticleSet>{article.format('a' * 999) * 500}</PubmedArticleSet>")) == 500
    with pytest.raises(InputError, match="exceeds the limit"):
        read_content("a.xml", article.format("a" * 500_000))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"note": "b"}', "line 2: .* --text-column"),
        ("a.jsonl", '{"text": "a"}\n{"text": ', "line 2: invalid JSON"),
        ("a.xml", "<book>a</book>", "root is <book>"),
        ("a.xml", PUBMED_XML[:-30], "line 12: invalid XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><PubmedArticleSet/>', "declares entities"),
        ("a.txt", "A\x00n\x00n\x00", "--encoding"),
        ("a.docx", "a", "not supported"),
    ],
)
def test_malformed_input_names_its_cause(read_content, name, content, message):
    with pytest.raises(InputError, match=message):
        read_content(name, content)


def test_bad_arguments(read_content, tmp_path):
    with pytest.raises(InputError, match="no text files"):
        list(read_text_documents([tmp_path]))
    with pytest.raises(InputError, match="does not exist"):
        list(read_text_documents(["missing.txt"]))
    with pytest.raises(SidelightError, match="--format word is unknown"):
        read_content("a.txt", "a", format="word")
