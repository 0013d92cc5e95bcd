import gzip
import io
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.errors import InputError, SidelightError
from sidelight.formats import ReadOptions, read_documents, streams
from sidelight.formats.detection import detect_format, has_json_structure
from sidelight.formats.label_map import parse_label_map
from sidelight.formats.streams import TextStream


def create_stream(text):
    return TextStream(io.BytesIO(text.encode()), "input")


@given(st.text("a\r\n\u2028é🌊", max_size=30), st.integers(1, 5), st.integers(0, 30))
def test_lines_do_not_depend_on_chunk_size_or_peeking(text, chunk_bytes, peek_count):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(streams, "CHUNK_BYTES", chunk_bytes)
        stream = create_stream("\ufeff" + text)
        assert stream.peek_text(peek_count) == text[:peek_count]
        assert list(stream.iterate_lines()) == io.StringIO(text, newline="").readlines()


def test_gzip_and_encoding(read_entities):
    assert read_entities(gzip.compress("Inés\tB-PER\n".encode("utf-16")), encoding="utf-16") == [("Inés", "PER")]


def test_decoding_error_names_line_and_remedy(read_content):
    with pytest.raises(InputError, match="line 20001: .*--encoding"):
        read_content(b"word\tO\n" * 20_000 + b"In\xe9s\tB-PER\n")


def test_unreadable_input_is_an_error(read_content, tmp_path):
    with pytest.raises(InputError, match="gzip"):
        read_content(gzip.compress(b"word\tO\n" * 100)[:-12])
    with pytest.raises(SidelightError, match="--encoding base64"):
        read_content("a\tO\n", encoding="base64")
    with pytest.raises(SidelightError, match="--format xls"):
        read_content("a\tO\n", format="xls")
    with pytest.raises(InputError, match="cannot open"):
        list(read_documents(tmp_path / "missing"))


@pytest.mark.parametrize(
    "content",
    [
        "a" * 300_000,
        "a\tO\n" + "a" * 300_000 + "\tO\n",
        "word\tO\n" * 50_000,
        "-DOCSTART-\tO\n\n" + ("a" * 100 + "\tO\nb\tO\n\n") * 3000,
        '{"text": "' + "a" * 300_000 + '", "entities": []}',
        "[{}" + " " * 300_000,
        "1|t|a\n" + "1\t0\t1\ta\tX\n" * 30_000,
    ],
    ids=["first-line", "line", "sentence", "document", "record", "whitespace", "article"],
)
def test_document_size_limit(read_content, monkeypatch, content):
    monkeypatch.setattr(streams, "MAX_DOCUMENT_BYTES", 200_000)
    with pytest.raises(InputError, match="exceeds the limit"):
        read_content(content.replace("{}", '{"text": "", "entities": []}'))


def test_docbin_size_limit_counts_decompressed_bytes(read_content, monkeypatch):
    monkeypatch.setattr(streams, "MAX_UNSTREAMED_BYTES", 200_000)
    with pytest.raises(InputError, match="cannot be streamed"):
        read_content(zlib.compress(b"\x80" * 300_000))


def test_label_limit(read_content):
    rows = [f"word\tB-L{index}\n" for index in range(1001)]
    assert len(read_content("".join(rows[:1000]))[0].entities) == 1000
    with pytest.raises(InputError, match="line 1001: .*1,000 labels"):
        read_content("".join(rows))


@pytest.mark.parametrize(
    "text",
    [
        "Ines left Cork.\nIt rained all day.\n",
        "I took the U-Bahn\n",
        "I love Jackie O\n",
        "Send an e-mail\nTake the S-Bahn\n",
        "O Captain\nMy Captain\n",
        "# Title\n\n[1] A note\n",
        "x^2 is a square\n",
        "id,text\n1,Ines left Cork.\n2,It rained.\n",
        "id,text,group\n1,Ines left Cork.,O\n2,It rained.,B\n",
        "text\tlabel\nInes left Cork.\tnews\nIt rained.\tweather\n",
        "Ines\nCork\n",
        "",
    ],
)
def test_plain_text_is_not_detected_as_annotations(text):
    assert detect_format(create_stream(text)) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ines B-PER\nleft O\n", "conll"),
        ("word,tag\nInes,PERSON\nleft,O\n", "conll"),
        ("1\tInes\t_\tX\t_\t_\t0\troot\t_\t_\n", "conllu"),
        ("1|t|Title\n1|a|Abstract\n", "pubtator"),
        ('[\n {"text": "a"}]', "json"),
    ],
)
def test_detection_consumes_nothing(text, expected):
    stream = create_stream(text)
    assert detect_format(stream, ReadOptions()) == expected
    assert stream.read_document() == text


def test_json_with_tokens_is_distinguished_from_plain_records():
    assert has_json_structure(create_stream('{"tokens": ["a"]}'))
    assert not has_json_structure(create_stream('{"text": "a", "tokens": 7}'))


def test_label_map_merges_pairs_and_files(tmp_path):
    (tmp_path / "names.json").write_text('["O", "B-PER"]')
    expected = {"0": "O", "1": "B-PER", "A": "B", "*": "C"}
    assert parse_label_map(["A=B, *=C", str(tmp_path / "names.json")]) == expected


@pytest.mark.parametrize("argument", ["PER", "PER=", "A=B,A=C"])
def test_malformed_label_map_is_an_error(argument):
    with pytest.raises(SidelightError, match="--label-map"):
        parse_label_map([argument])
