import re
from dataclasses import dataclass, field, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.document import Document, Entity, Sentence
from sidelight.evaluation import LinkScores, evaluate_tagger
from sidelight.evaluation.error_analysis import find_errors
from sidelight.evaluation.link_scores import is_same_link
from sidelight.metrics import Counts
from sidelight.segmentation import Segmenter


class FakeTrainingRecord:
    def contains_sentence(self, text):
        return text == "Ann left Oslo."

    def contains_mention(self, text):
        return text == "Ann"


@dataclass
class FakeTagger:
    """Tags each capitalised word as PER, with its lower-case form as the identifier."""

    training_record: FakeTrainingRecord | None = None
    labels: tuple = ("PER", "LOC")
    inputs: list = field(default_factory=list)

    def tag_documents(self, documents):
        for document in documents:
            self.inputs.append(document)
            matches = re.finditer(r"[A-Z]\w+", document.text)
            entities = tuple(Entity(*match.span(), match[0], "PER", 0.9, match[0].lower()) for match in matches)
            yield replace(document, entities=entities, sentences=tuple(Segmenter().split_sentences(document)))


def create_document(text, *rows, line=1):
    entities = (
        Entity(text.index(name), text.index(name) + len(name), name, label, kb_id=kb_id) for name, label, kb_id in rows
    )
    return Document(text, tuple(entities), source="gold.jsonl", line=line)


GOLD = [
    create_document("Ann left Oslo.", ("Ann", "PER", "ann"), ("Oslo", "LOC", "Q585")),
    create_document("Then Bo de met cy.", ("Bo de", "PER", "bo"), ("cy", "PER", None), line=2),
]


def test_scores_errors_and_links():
    evaluation = evaluate_tagger(FakeTagger(), iter(GOLD))
    assert evaluation.scores.micro == Counts(4, 4, 1)
    assert [(error.kind, error.source, error.line) for error in evaluation.errors] == [
        ("wrong_label", "gold.jsonl", 1),
        ("spurious", "gold.jsonl", 2),
        ("wrong_boundary", "gold.jsonl", 2),
        ("missed", "gold.jsonl", 2),
    ]
    assert evaluation.linking == LinkScores(gold_count=3, found_count=2, correct_count=1)
    assert evaluation.to_json().keys() == {"micro", "macro", "labels", "linking", "error_counts"}
    assert evaluation.to_json(include_errors=True)["errors"][3]["gold"]["text"] == "cy"


def test_seen_mentions_and_duplicate_sentences(caplog):
    evaluation = evaluate_tagger(FakeTagger(FakeTrainingRecord()), GOLD)
    assert (evaluation.seen.micro, evaluation.unseen.micro) == (Counts(1, 1, 1), Counts(3, 3, 0))
    assert "1 of the 2 gold sentences have duplicates" in caplog.text


def test_tagger_sees_given_words_but_no_gold():
    sentences = (Sentence(GOLD[0].text, ((0, 3), (4, 8), (9, 14))),)
    tagger = FakeTagger()
    evaluate_tagger(tagger, [replace(GOLD[0], sentences=sentences, is_tokenised=flag) for flag in (True, False)])
    assert [(document.entities, document.sentences) for document in tagger.inputs] == [((), sentences), ((), ())]


def test_disjoint_labels_warn(caplog):
    evaluation = evaluate_tagger(FakeTagger(), [create_document("Ann", ("Ann", "person", None))])
    assert "every score is 0" in caplog.text
    assert "--label-map" in caplog.text
    assert evaluation.linking is None


@pytest.mark.parametrize(
    ("gold_id", "predicted_id", "expected"),
    [
        ("D1|D2", "D2+D1", True),
        ("OMIM:1", "1", True),
        ("D1", "MESH:D1", True),
        ("HP:1", "OMIM:1", False),
        ("D1|D2", "D1", False),
        ("D1", None, False),
    ],
)
def test_is_same_link(gold_id, predicted_id, expected):
    assert is_same_link(gold_id, predicted_id) is expected


ENTITIES = st.text("ab. ", max_size=16).map(
    lambda tags: tuple(Entity(*match.span(), "", match[0][0]) for match in re.finditer(r"[ab]\.*", tags))
)


@given(ENTITIES, ENTITIES)
def test_errors_equal_exhaustive_comparison(gold, predicted):
    overlaps = [
        (left, right) for left in gold for right in predicted if left.start < right.end > right.start < left.end
    ]
    expected = [(left, right) for left, right in overlaps if left != right]
    expected += [(entity, None) for entity in gold if all(entity is not left for left, _ in overlaps)]
    expected += [(None, entity) for entity in predicted if all(entity is not right for _, right in overlaps)]
    errors = find_errors(Document("", gold), Document("", predicted))
    assert sorted(repr((error.gold, error.predicted)) for error in errors) == sorted(map(repr, expected))
