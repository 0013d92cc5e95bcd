import io
import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.document import Document, Entity
from sidelight.errors import SidelightError
from sidelight.formats.reading import read_stream_documents
from sidelight.formats.records import build_record
from sidelight.formats.streams import TextStream
from sidelight.formats.writers import encode_documents

FRAGMENTS = [" ", "\n", "\r", "\t", ". ", "#", "O", '"', "|t|", "-DOCSTART-", "<EOS>", "東京", "🌊", "\ufeff", "Cork"]


@st.composite
def generate_documents(draw):
    fragments = st.one_of(st.sampled_from(FRAGMENTS), st.text(max_size=3))
    text = "".join(draw(st.lists(fragments, max_size=12))) + " end"
    offsets = sorted(draw(st.sets(st.integers(0, len(text)), max_size=6)))
    entities = tuple(
        Entity(start, end, text[start:end], draw(st.sampled_from(["PER", "creative-work", "人名"])), kb_id="Q1")
        for start, end in pairwise(offsets)
        if text[start:end] == text[start:end].strip()
    )
    return Document(text, entities, "d1")


def round_trip_documents(documents, format_name):
    content = b"".join(encode_documents(documents, format_name, is_gold=True))
    return list(read_stream_documents(TextStream(io.BytesIO(content), "output")))


def list_spans(document):
    return [(entity.start, entity.end, entity.label) for entity in document.entities]


def list_mentions(documents):
    return [("".join(entity.text.split()), entity.label) for document in documents for entity in document.entities]


@pytest.mark.parametrize("format_name", ["jsonl", "docbin", "doccano", "label-studio", "pubtator"])
@given(document=generate_documents())
def test_offset_formats_round_trip(format_name, document):
    if format_name == "docbin":
        pytest.importorskip("spacy")
    [result] = round_trip_documents([document], format_name)
    assert (result.id, list_spans(result)) == (document.id, list_spans(document))
    assert all(result.text[entity.start : entity.end] == entity.text for entity in result.entities)
    assert result.text == document.text or format_name == "pubtator"
    if format_name in ("jsonl", "docbin", "pubtator"):
        assert all(entity.kb_id == "Q1" for entity in result.entities)


@pytest.mark.parametrize("scheme", ["iob1", "iob2", "bioes", "bilou"])
@given(documents=st.lists(generate_documents(), min_size=1, max_size=3))
def test_conll_round_trip_keeps_documents_characters_and_entities(scheme, documents):
    results = round_trip_documents(documents, scheme)
    assert ["".join(result.text.split()) for result in results] == ["".join(item.text.split()) for item in documents]
    assert list_mentions(results) == list_mentions(documents)
    assert round_trip_documents(results, "jsonl") == results


@pytest.mark.parametrize("format_name", ["jsonl", "clner"])
def test_contexts_round_trip(read_content, format_name):
    [result] = round_trip_documents(read_content("Cork\tB-LOC\n<EOS> B-X\nA B-X\ncity B-X\n"), format_name)
    assert [context.text for context in result.sentences[0].contexts] == ["A city"]


def test_record_keeps_colliding_fields():
    fields = {"id": 7, "entities": "mine", "input_entities": "also mine", "year": 2024}
    record = build_record(Document("a", id="7", fields=fields))
    assert record == {**fields, "text": "a", "entities": [], "input_input_entities": "mine"}


def test_scored_entities_are_only_predictions_in_label_studio():
    documents = [Document("No."), Document("Cork", (Entity(0, 4, "Cork", "LOC", score=0.9),))]
    tasks = json.loads(b"".join(encode_documents(documents, "label-studio")))
    assert [sorted(task) for task in tasks] == [["data", "predictions"]] * 2
    assert tasks[1]["predictions"][0]["result"][0]["value"] == {"start": 0, "end": 4, "text": "Cork", "labels": ["LOC"]}


def test_losses_are_counted(caplog):
    entities = (Entity(0, 4, "Cork", "LOC", kb_id="Q1"), Entity(5, 9, "Cobh", "LOC"))
    list(encode_documents([Document("Cork Cobh", entities), Document(" ")], "conll", "io"))
    for summary in ("omitted entity identifiers", "merged adjacent entities", "documents without words"):
        assert summary in caplog.text


def test_lone_surrogate_is_kept_in_json_and_rejected_elsewhere():
    documents = [Document("a \ud800")]
    assert round_trip_documents(documents, "jsonl") == documents
    with pytest.raises(SidelightError, match="surrogate"):
        round_trip_documents(documents, "conll")
