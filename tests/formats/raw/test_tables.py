import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.errors import InputError
from sidelight.formats import ReadOptions
from sidelight.formats.raw import read_text_documents


@pytest.fixture(scope="module")
def read_table(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")

    def read(content, suffix=".csv", **options):
        path = directory / f"table{suffix}"
        path.write_bytes(content.encode())
        return list(read_text_documents([path], ReadOptions(**options)))

    return read


@given(st.lists(st.text('ab é",;|\t\r\n'), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_cells_match_the_csv_module(read_table, texts, delimiter):
    buffer = io.StringIO(newline="")
    rows = [(index, text, text[::-1]) for index, text in enumerate(texts)]
    csv.writer(buffer, delimiter=delimiter).writerows([("id", "text", "author"), *rows])
    actual = [(int(item.id), item.text, item.fields["author"]) for item in read_table(buffer.getvalue())]
    assert actual == rows


@pytest.mark.parametrize(
    "content",
    [
        'id,text,year\n7,"Ann, Bo",2020\n',
        "\ufeffID;Text;year\r\n\r\n;;\r\n7;Ann, Bo;2020\r\n",
        'Survey export,,\n\nid,text,year,\n7,"Ann, Bo",2020,\n',
        "sep=;\nid;Content;year\n7;Ann, Bo;2020",
        'id, text, year\n7, "Ann, Bo", 2020\nid, text, year\n',
    ],
)
def test_saved_forms_give_the_same_document(read_table, content):
    assert [(item.id, item.text, item.fields) for item in read_table(content)] == [("7", "Ann, Bo", {"year": "2020"})]


def test_unquoted_tsv_keeps_its_quotation_marks(read_table):
    texts = ['"Stop" he said', '"Unclosed', 'a "b" c']
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)
    assert [(item.text, item.line) for item in read_table(content, ".tsv")] == list(zip(texts, [2, 3, 4], strict=True))


@pytest.mark.parametrize(
    ("content", "text_column"),
    [("text,My Notes\nx,Ann\n", "my notes"), ("id,story\n1,Ann\n", "2"), ("1;Ann\n", "-1"), ("text\nAnn\n", None)],
)
def test_text_column(read_table, content, text_column):
    assert [item.text for item in read_table(content, text_column=text_column)] == ["Ann"]


def test_long_cell_and_repeated_names(read_table):
    (document,) = read_table(f"text,a,a,\n{'x' * 200_000},1,2,3\n")
    assert (len(document.text), document.fields) == (200_000, {"a": "1", "a_3": "2", "column_4": "3"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,story\n1,Ann\n", "line 1: no column is named 'text'.*story.*--text-column"),
        ("id,text\n1,Ann\n2,Ann, Bo\n", "line 3: the row has 3 cells"),
        ('id,text\n1,"Ann\n2,Bo\n', "line 2: the row is not valid CSV"),
    ],
)
def test_ambiguous_table_is_rejected(read_table, content, message):
    with pytest.raises(InputError, match=message):
        read_table(content)
