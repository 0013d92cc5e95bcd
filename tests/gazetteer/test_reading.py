import gzip

import pytest

from sidelight.errors import InputError
from sidelight.formats.options import ReadOptions
from sidelight.gazetteer import GazetteerEntry, read_gazetteer, reading

EXPECTED_ENTRIES = (
    GazetteerEntry("Bank, The", "ORG", "Q1"),
    GazetteerEntry("Zürich", "LOC"),
    GazetteerEntry("all", mode="blocked"),
)


@pytest.fixture
def read_entries(tmp_path):
    def read(content, file_name="names.txt", **options):
        path = tmp_path / file_name
        path.write_bytes(content.encode(options.get("encoding", "utf-8")) if isinstance(content, str) else content)
        return read_gazetteer([path], ReadOptions(**options)).entries

    return read


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("names.txt", "Bank, The\tORG\tQ1\nZürich\tLOC\nall\t\t\tblocked"),
        ("names.txt", '\ufeff"Bank, The"\tORG \tQ1\t\r\n\t\t\r\n Zürich\tLOC\r\n\r\nall\tBlocked\r\n'),
        ("names.txt", "Bank, The\tORG\tQ1\rZürich\tLOC\rall\tblocked\r"),
        ("names.tsv", "My list\n\nID\tMode\tName\tType\nQ1\t\tBank, The\tORG\n\t\tZürich\tLOC\n\tblocked\tall\n"),
        ("names.txt", 'name,label,id,mode\n"Bank, The",ORG,Q1\nZürich,LOC\nall,,,blocked\n'),
        ("names.csv", '"Bank, The",ORG,Q1\nZürich, LOC\nall,,,blocked\n'),
        ("names.CSV", "sep=;\nBank, The;ORG;Q1\nZürich;LOC\nall;;;blocked\n"),
        ("names.csv", "List, 2024;;;\n;;;\nFirm;Label;KB ID;Mode\nBank, The;ORG;Q1;\nZürich;LOC;;\nall;;;BLOCKED\n"),
        ("names.csv.gz", gzip.compress('"Bank, The",ORG,Q1\nZürich,LOC\nall,blocked\n'.encode(), mtime=0)),
    ],
)
def test_layouts_give_the_same_entries(read_entries, file_name, content):
    assert read_entries(content, file_name) == EXPECTED_ENTRIES


def test_names_are_kept_verbatim(read_entries):
    names = ["#hashtag", '"Weird Al" Yankovic', "Sting, Scorpion", "Name", "a|b"]
    assert read_entries("\n".join(names)) == tuple(map(GazetteerEntry, names))


@pytest.mark.parametrize("content", ["John\tNAME\nOslo\tLOC\n", "passport\tID\nOslo\tLOC\n", "Term\tMISC\nOslo\tLOC\n"])
def test_data_row_is_not_mistaken_for_a_header(read_entries, content):
    assert len(read_entries(content)) == 2


def test_xml_escapes_are_decoded(read_entries):
    assert [entry.name for entry in read_entries("Wilson&apos;s\nAT&T\nR&copy\n")] == ["Wilson's", "AT&T", "R&copy"]


def test_synonym_lines(read_entries):
    assert read_entries("C1|613||Tooth Agenesis, 6|STHAG6\nD2||Bluetongue\tDisease\n") == (
        GazetteerEntry("Tooth Agenesis, 6", None, "C1|613"),
        GazetteerEntry("STHAG6", None, "C1|613"),
        GazetteerEntry("Bluetongue", "Disease", "D2"),
    )


def test_read_options_apply(read_entries, caplog):
    entries = read_entries(
        "country,city,type\nCH,Zürich,GPE\nCH,Monday,DATE\n",
        "names.csv",
        encoding="cp1252",
        text_column="City",
        label_map={"GPE": "LOC", "DATE": "O"},
    )
    assert entries == (GazetteerEntry("Zürich", "LOC"),)
    assert "ignored the columns 'country'" in caplog.text


@pytest.mark.parametrize("content", ["My list\nOslo\tLOC\nAcme\tORG\n", "My list\n\nName\nOslo\n"])
def test_possible_title_is_kept_with_a_warning(read_entries, caplog, content):
    assert read_entries(content)[0].name == "My list"
    assert "line 1: 'My list' was read as a name" in caplog.text


def test_text_file_with_comma_separated_columns_warns(read_entries, caplog):
    read_entries("Oslo,LOC\nAcme,ORG\n")
    assert "extension .csv" in caplog.text


@pytest.mark.parametrize(
    ("file_name", "content", "expected_message"),
    [
        ("names.txt", "\n \n", "has no names"),
        ("names.csv", "name,label\n", "has no names"),
        ("names.txt", "Oslo\n\tLOC\n", "line 2: the row has no name"),
        ("names.txt", "D1||\n", "line 1: the row has no name"),
        ("names.txt", "Oslo\tLOC\tQ1\talways\n", "line 1: the mode 'always'"),
        ("names.csv", "name,label\nBank, The,ORG\n", "line 2: the row has 3 cells"),
        ("names.csv", "Oslo\nBank, The\nAcme\n", "line 2: .*comma"),
        ("names.csv", 'Oslo,LOC\n"Acme,ORG\nBern,LOC\n', "line 2: malformed CSV"),
        ("names.txt", "Oslo\n" + "x" * 1001, "line 2: a name has 1,001 characters"),
        ("names.txt", "y" * 200_000, "line 1: a name has 200,000 characters"),
        ("names.txt", "z" * 1_000_001, "line 1: the line exceeds"),
        (
            "names.txt",
            "".join(f"name{index}\tQ{index}\n" for index in range(1001)),
            "line 1001: more than 1,000 labels",
        ),
        ("names.txt", "Zürich".encode("cp1252"), "--encoding"),
        ("names.txt", "Oslo".encode("utf-16-le"), "--encoding"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_file_is_rejected(read_entries, file_name, content, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_entries(content, file_name)


def test_name_limit_applies_while_reading(read_entries, monkeypatch):
    monkeypatch.setattr(reading, "MAX_ENTRY_COUNT", 2)
    with pytest.raises(InputError, match="line 3: more than 2 names"):
        read_entries("a\nb\nc\nd\n")


def test_medic(shared_directory):
    gazetteer = read_gazetteer(shared_directory / "gazetteers/medic.txt")
    assert len({entry.identifier for entry in gazetteer.entries}) == 11_915
    words = ["It", "was", "Wilson", "'", "s", "disease", ",", "not", "WAS"]
    assert [(match.start, match.end) for match in gazetteer.find_matches(words)] == [(2, 6), (8, 9)]
