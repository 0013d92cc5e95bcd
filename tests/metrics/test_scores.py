import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

from sidelight.document import Document, Entity, Sentence
from sidelight.errors import SidelightError
from sidelight.metrics import Counts, score_documents


def create_tokenised_document(text, word_entities=()):
    """Each line of `text` is a sentence. `word_entities` are (label, first word index, last word index)."""
    spans = [match.span() for match in re.finditer(r"\S+", text)]
    sentences = tuple(
        Sentence(line.group(), tuple(span for span in spans if line.start() <= span[0] < line.end()))
        for line in re.finditer(".+", text)
    )
    offsets = [(spans[first][0], spans[last][1], label) for label, first, last in word_entities]
    entities = tuple(Entity(start, end, text[start:end], label) for start, end, label in offsets)
    return Document(text, entities, sentences=sentences, is_tokenised=True)


def create_raw_document(text, document_id=None, label="X"):
    return Document(text, (Entity(0, len(text), text, label),), id=document_id)


TAG = st.sampled_from(["O", "B-A", "I-A", "B-B", "I-B", "B-C"])


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=8), min_size=1, max_size=5))
def test_scores_equal_seqeval(sentences):
    gold_tags, predicted_tags = (
        [["B-A", *(pair[side] for pair in sentence)] for sentence in sentences] for side in (0, 1)
    )
    scores = score_documents(
        [create_tokenised_document(" ".join(["gold"] * len(tags)), get_entities(tags)) for tags in gold_tags],
        [create_tokenised_document(" ".join(["p"] * len(tags)), get_entities(tags)) for tags in predicted_tags],
    )
    report = classification_report(gold_tags, predicted_tags, output_dict=True, zero_division=0)
    del report["weighted avg"]
    rows = {"micro avg": scores.micro, "macro avg": scores.macro, **scores.labels}
    assert rows.keys() == report.keys()
    for name, row in rows.items():
        expected = [report[name][key] for key in ("precision", "recall", "f1-score")]
        assert [row.precision, row.recall, row.f1] == pytest.approx(expected)


def test_no_entities_score_zero():
    scores = score_documents([Document("a")], [Document("a")])
    assert (scores.micro.f1, scores.macro.f1, scores.to_json()["labels"]) == (0, 0, {})


def test_documents_pair_by_id_with_repeats():
    gold = [create_raw_document(*row) for row in [("a", "1"), ("bb", "2"), ("ccc", "1"), ("a", "1", "Y")]]
    assert score_documents(gold, [gold[2], gold[1], gold[0], gold[3]]).micro == Counts(4, 4, 4)


def test_documents_pair_in_order_if_one_side_lacks_ids():
    gold = [create_raw_document("a", "1"), create_raw_document("bb", "2")]
    assert score_documents(gold, [replace(document, id=None) for document in gold]).micro.f1 == 1


def test_document_markers_in_one_file_only():
    whole = [create_tokenised_document("a b\nc d e", [("X", 0, 0), ("Y", 3, 4)])]
    parts = [create_tokenised_document("a b", [("X", 0, 0)]), create_tokenised_document("c dd e", [("Y", 1, 2)])]
    assert score_documents(whole, parts).micro == score_documents(parts, whole).micro == Counts(2, 2, 2)


def test_part_of_a_word_is_not_the_word(caplog):
    gold = create_tokenised_document("abc d", [("X", 0, 0)])
    predicted = replace(create_tokenised_document("abc e"), entities=(Entity(0, 2, "ab", "X"),))
    assert score_documents([gold], [predicted]).micro == Counts(1, 1, 0)
    assert "spelt differently" in caplog.text


@pytest.mark.parametrize(
    ("gold", "predicted", "expected_message"),
    [
        ([Document("a"), Document("b")], [Document("a")], "has 2 documents but .* has 1 document"),
        ([Document("a")], [], "has 0 documents"),
        ([Document("a", id="1")], [Document("a", id="2")], "id '1' has no prediction"),
        ([Document("a b")], [Document("a  b")], "text differs .* at offset 2"),
        ([create_tokenised_document("a b")], [create_tokenised_document("a b c")], "3 words but the gold .* has 2"),
    ],
)
def test_mismatched_files_are_rejected(gold, predicted, expected_message):
    with pytest.raises(SidelightError, match=expected_message):
        score_documents(gold, predicted)
