import pytest

from sidelight.errors import InputError
from sidelight.formats import ReadOptions, read_documents

PUBTATOR = "7|t|Lithium.\n7|a|It caused tremor.\n7\t0\t7\tLithium\tChemical\t-1\n7\t19\t25\ttremor\tDisease\tD2\n"


def test_pubtator_keeps_identifiers(read_content):
    [document] = read_content(PUBTATOR.replace("\n", "\r\n"))
    assert (document.id, document.text) == ("7", "Lithium. It caused tremor.")
    assert [(entity.text, entity.kb_id) for entity in document.entities] == [("Lithium", None), ("tremor", "D2")]


@pytest.mark.parametrize("row", ["8\t0\t7\tLithium\tChemical", "7\t0\t7\tLithium", "7\t1\t8\tLithium\tChemical"])
def test_malformed_pubtator_row_names_its_line(read_content, row):
    with pytest.raises(InputError, match="line 5"):
        read_content(PUBTATOR + row)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_brat_directory(tmp_path, caplog, newline):
    annotations = (
        "T1\tLOC 11 15\tCork\nN1\tReference T1 Wikidata:Q1\tCork\n"
        "T2\tPER 0 4;5 10\tInes Okoro\nR1\tIn Arg1:T2 Arg2:T1\n"
    )
    (tmp_path / "part").mkdir()
    for name, content in {
        "part/a.txt": "Ines Okoro\nCork",
        "part/a.ann": annotations,
        "b.txt": "No.",
        "b.ann": "",
        "c.txt": "x",
    }.items():
        (tmp_path / name).write_text(content, newline=newline)
    negative, document = read_documents(tmp_path)
    assert (negative.entities, document.id) == ((), "part/a")
    assert [(entity.text, entity.kb_id) for entity in document.entities] == [
        ("Ines Okoro", None),
        ("Cork", "Wikidata:Q1"),
    ]
    for summary in ("discontinuous spans", "ignored relations", "without an .ann file: 1"):
        assert summary in caplog.text
    assert next(read_documents(tmp_path / "part/a.ann")).entities == document.entities


def test_brat_annotations_need_their_text(tmp_path):
    (tmp_path / "a.ann").write_text("T1\tLOC 0 4\tCork\n")
    with pytest.raises(InputError, match="a.txt is missing"):
        list(read_documents(tmp_path))


def test_docbin_written_by_spacy(tmp_path):
    spacy = pytest.importorskip("spacy")
    doc = spacy.blank("en")("Ines left.  It rained in Cork.")
    doc.ents = [doc.char_span(0, 4, "PERSON", kb_id="Q1")]
    doc.spans["sc"] = [doc.char_span(25, 29, "GPE")]
    path = tmp_path / "a.spacy"
    spacy.tokens.DocBin(docs=[doc]).to_disk(path)
    [document] = read_documents(path)
    assert [(entity.text, entity.label, entity.kb_id) for entity in document.entities] == [("Ines", "PERSON", "Q1")]
    assert [sentence.text for sentence in document.sentences] == ["Ines left.", "It rained in Cork."]
    assert next(read_documents(path, ReadOptions(tag_column="sc"))).entities[0].text == "Cork"
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="not a valid DocBin"):
        list(read_documents(path))
