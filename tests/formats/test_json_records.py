import json

import pytest

from sidelight.errors import InputError

TEXT = "Ines left Cork."
CORK = [("Cork", "LOC")]
SPAN = {"start": 10, "end": 14, "label": "LOC"}


def build_annotation(start, end, label, **fields):
    value = {"start": start, "end": end, "text": TEXT[start:end], "labels": [label]}
    return {"result": [{"type": "labels", "from_name": "label", "to_name": "text", "value": value}], **fields}


@pytest.mark.parametrize(
    "record",
    [
        {"data": TEXT, "label": [[10, 14, "LOC"]]},
        {"text": TEXT, "labels": [[10, 14, "LOC"]], "label": "news"},
        {"Text": TEXT, "Entities": [{"Start": "10", "End": 14.0, "Label": "LOC"}]},
        {"text": TEXT, "entities": [{"name": "Cork", "span": [10, 14], "type": "LOC"}]},
        {"text": TEXT, "label": [{"start": 10, "end": 14, "labels": ["LOC"]}], "annotator": 1, "annotation_id": 1},
        {"text": TEXT, "tokens": ["Ines", "left", "Cork", "."], "spans": [SPAN]},
        {"text": TEXT, "tokens": ["Ines", "left", "Cork", "."], "labels": ["O", "O", "B-LOC", "O"]},
        {"data": {"body": TEXT, "source": "web"}, "completions": [build_annotation(10, 14, "LOC")]},
        {"tokens": [["Ines"], ["Cork"]], "tags": [["O"], ["U-LOC"]]},
        {"tokens": ["to", "Cork"], "entities": [{"start": 1, "end": 2, "type": "LOC"}]},
        {"tokenized_text": ["to", "Cork"], "ner": [[1, 1, "LOC"]]},
        [TEXT, {"entities": [[10, 14, "LOC"]]}],
        {"classes": ["LOC"], "annotations": [[TEXT, {"entities": [[10, 14, "LOC"]]}]]},
    ],
)
def test_record_shapes_in_every_container(read_entities, record):
    assert read_entities([record, record]) == CORK * 2
    assert read_entities(json.dumps([record, record], indent=1)) == CORK * 2
    assert read_entities(json.dumps(record, indent=1)) == CORK


def test_records_that_cross_chunk_boundaries(read_content):
    records = [{"text": "é\n" * length, "entities": [], "flag": True} for length in range(0, 40_000, 1777)]
    documents = read_content(json.dumps(records, indent=1))
    assert [document.text for document in documents] == [record["text"] for record in records]
    assert documents[-1].line == 2 + 5 * (len(records) - 1)


def test_options_name_the_fields(read_entities):
    assert read_entities([{"body": TEXT, "gold": [SPAN]}], text_column="body", tag_column="gold") == CORK


def test_empty_predictions_take_precedence_over_passed_through_gold(read_entities):
    assert read_entities([{"text": TEXT, "entities": [], "spans": [SPAN], "answer": "reject"}]) == []


def test_longest_then_earliest_span_wins(read_entities, caplog):
    spans = [[0, 4, "A"], [5, 9, "B"], [0, 9, "C"], [5, 14, "D"], [10, 14, "E"], [10, 14, "E"]]
    assert read_entities([{"text": TEXT, "label": spans}]) == [("Ines left", "C"), ("Cork", "E")]
    assert "overlap a longer or earlier span: 3" in caplog.text
    assert "duplicate spans: 1" in caplog.text


def test_prodigy_tasks_that_are_not_gold_are_counted(read_content, caplog):
    task = {"text": TEXT, "spans": [SPAN], "_view_id": "ner_manual", "answer": "accept"}
    others = [{"answer": "reject"}, {"answer": "ignore"}, {"_view_id": "ner"}, {"answer": None}, {"spans": []}]
    documents = read_content([{"text": TEXT}, task, *({**task, **fields} for fields in others)])
    assert [len(document.entities) for document in documents] == [1, 0]
    for summary in ("unlabelled: 1", "rejected or ignored: 2", "binary: 1", "only predicted: 1"):
        assert summary in caplog.text


def test_label_studio_tasks_that_are_not_gold_are_counted(read_content, caplog):
    annotation = build_annotation(10, 14, "LOC")
    variants = [{}, {"predictions": [annotation]}, {"annotations": [{"result": []}]}, {"annotations": [annotation]}]
    documents = read_content([{"data": {"text": TEXT}, **fields} for fields in variants])
    assert [len(document.entities) for document in documents] == [0, 1]
    assert "unlabelled: 1" in caplog.text
    assert "only predicted: 1" in caplog.text


@pytest.mark.parametrize(("fields", "expected"), [({}, "NEW"), ({"ground_truth": True}, "OLD")])
def test_label_studio_prefers_ground_truth_then_the_latest(read_entities, fields, expected):
    annotations = [
        build_annotation(10, 14, "NEW", updated_at="2024-02-01"),
        build_annotation(10, 14, "OLD", updated_at="2024-01-01", **fields),
        build_annotation(10, 14, "CANCELLED", updated_at="2024-03-01", was_cancelled=True),
    ]
    assert read_entities([{"data": {"text": TEXT}, "annotations": annotations}]) == [("Cork", expected)]


@pytest.mark.parametrize("start", [3, 5])
def test_offsets_may_count_code_points_or_utf16_units(read_entities, start):
    span = {"start": start, "end": start + 4, "text": "Cork", "label": "LOC"}
    assert read_entities([{"text": "🌊🌊 Cork 🌊 is wet", "entities": [span]}]) == CORK


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a", "entities": [', "invalid JSON"),
        ('{"text": "a"}', "no list of entity spans"),
        ('{"text": "a", "label": ["news"]}', "no list of entity spans"),
        ('{"entities": []}', "no text"),
        ('{"text": "abc", "entities": [{"start": 0, "end": 1, "text": "c", "label": "X"}]}', "says 'c'"),
        ('{"text": "abc", "entities": [{"start": 0, "label": "X"}]}', "lacks"),
        ('{"text": "abc", "label": [[2, 1, "X"]]}', "not a range"),
        ('{"text": "abc", "label": [[0, 1, 7]]}', "labels are numbers"),
        ('{"tokens": ["a", "b"], "tags": ["O"]}', "2 tokens but 1 tags"),
        ('{"tokens": ["a"]}', "no tags"),
        ('{"text": "a", "entities": [], "word_offsets": [[[0, 2]]]}', "word_offsets"),
        ("[" * 20_000, "nested too deeply"),
        ("7", "expected an object"),
    ],
    ids=lambda value: value[:30],
)
def test_malformed_record_names_its_line(read_content, line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_content('{"text": "a", "entities": []}\n' + line + "\n")


def test_file_without_gold_tasks_is_an_error(read_content):
    with pytest.raises(InputError, match="no annotated documents.*unlabelled: 1"):
        read_content([{"data": {"text": TEXT}, "annotations": []}])
