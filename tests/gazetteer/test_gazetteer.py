import pytest

from sidelight.errors import InputError
from sidelight.gazetteer import Gazetteer, GazetteerEntry

ENTRIES = (GazetteerEntry("東京", "LOC", "Q1490|X1"), GazetteerEntry("all", mode="blocked"))


def test_empty_gazetteer():
    assert len(Gazetteer()) == 0
    assert Gazetteer().find_matches(["word"]) == []
    assert Gazetteer().find_entries("word") == []


def test_merge_keeps_order_and_removes_repeats():
    merged = Gazetteer(ENTRIES).merge(Gazetteer([GazetteerEntry("Oslo"), ENTRIES[0]]))
    assert merged.entries == (*ENTRIES, GazetteerEntry("Oslo"))
    assert Gazetteer().merge(merged).entries == merged.merge(Gazetteer()).entries == merged.entries


def test_save_and_load(tmp_path):
    Gazetteer(ENTRIES).save(tmp_path / "stored")
    assert Gazetteer.load(tmp_path / "stored").entries == ENTRIES


def test_load_reads_format_version_1(tmp_path):
    (tmp_path / "gazetteer.json").write_text('{"format_version": 1, "entries": [["Oslo", "LOC", null, "forced"]]}')
    assert Gazetteer.load(tmp_path).entries == (GazetteerEntry("Oslo", "LOC", None, "forced"),)


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (None, "missing or damaged"),
        ('{"format_version": 1, "entr', "missing or damaged"),
        ("[]", "missing or damaged"),
        ('{"format_version": 1, "entries": [[1, null, null, "forced"]]}', "invalid entry"),
        ('{"format_version": 2}', "Upgrade"),
    ],
)
def test_load_rejects_bad_file(tmp_path, content, expected_message):
    if content:
        (tmp_path / "gazetteer.json").write_text(content)
    with pytest.raises(InputError, match=expected_message):
        Gazetteer.load(tmp_path)
