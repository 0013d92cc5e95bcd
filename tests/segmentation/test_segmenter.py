import json
from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.document import Context, Document, Entity, Sentence
from sidelight.segmentation import Segmenter

FRAGMENTS = ["Ann", "the", "The", "1", ". ", "!", "。", "「", "」", "(", ")", "日", " ", "\n", "\r\n", "-", "\ud800"]
texts = st.text(st.characters()) | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


def get_sentence_texts(text, **settings):
    return [sentence.text for sentence in Segmenter(**settings).split_sentences(Document(text))]


@st.composite
def generate_annotated_documents(draw):
    text = draw(texts)
    offsets = sorted(draw(st.lists(st.integers(0, len(text)), max_size=8)))
    spans = [(start, end, text[start:end]) for start, end in zip(offsets[::2], offsets[1::2], strict=False)]
    return Document(text, tuple(Entity(*span, "X") for span in spans if span[2] and span[2] == span[2].strip()))


@given(texts)
def test_sentences_partition_the_words(text):
    sentences = Segmenter().split_sentences(Document(text))
    assert [span for sentence in sentences for span in sentence.word_spans] == Segmenter().split_words(text)
    assert all(sentence.text == text[sentence.start : sentence.end] for sentence in sentences)


@pytest.mark.parametrize(
    "marked_text",
    [
        "Dr. Lee met J. Smith in the U.S. on Jan. 5. |They left! |Why? |Nobody knows.",
        "She lives in the U.S. |The rest do not.",
        'He said "Stop." |Then he left (see Fig. 2. Also 3). |p53 binds it.',
        "It grows in E. coli. |Yahoo! agreed.",
        "「行く。来る。」と言った。|次だ！|本当？|「はい。」|「いいえ。」",
        "モーニング娘。の曲だ。|円周率は３．１４だ。",
        "「閉じない。|次の文。",
        "他说：“好。”|我们走了。",
        "यह घर है। |वह आया।",
        "She flew to New\nYork on Monday with all of her colleagues from the office.",
        "We spoke with\r\nMaria Lopez about the plans for the new office in Berlin.",
        "Ludwig van\nBeethoven wrote nine symphonies while he lived in Vienna.",
        "He met Maria\nLopez in New\nYork today.",
        "私は東京\n都に住んでいる。",
        "First line.\r\n|second line\r\n\r\n|third line",
        "Quarterly results\n|Maria Lopez presented the figures to the board on Monday.",
        "Visit to Berlin\n|The trip was short.",
        "Guests:\n|- Ann Lee\n|- Bo Chen\n|1. Maria Lopez",
        "Ann Lee\n|Bo Chen\n|Maria Lopez",
    ],
)
def test_sentence_boundaries(marked_text):
    assert get_sentence_texts(marked_text.replace("|", "")) == [part.strip() for part in marked_text.split("|")]


def test_title_is_a_sentence():
    document = Document("A study of APC mutations are common.", fields={"title": "A study of APC"})
    assert [sentence.text for sentence in Segmenter().split_sentences(document)] == [
        "A study of APC",
        "mutations are common.",
    ]


def test_short_paragraph_is_not_split():
    assert get_sentence_texts("Yes. No.\n\nIt is long. It is split.", max_unsplit_length=10) == [
        "Yes. No.",
        "It is long.",
        "It is split.",
    ]


def test_settings_survive_json():
    segmenter = Segmenter(letter_joiners="-", max_unsplit_length=9)
    assert Segmenter(**json.loads(json.dumps(asdict(segmenter)))) == segmenter


@given(generate_annotated_documents())
def test_gold_spans_are_whole_words_of_one_sentence(document):
    sentences = Segmenter().split_annotated_sentences(document)
    assert "".join(word for sentence in sentences for word in sentence.words) == "".join(document.text.split())
    for entity in document.entities:
        (sentence,) = (sentence for sentence in sentences if sentence.start <= entity.start < sentence.end)
        starts, ends = zip(*sentence.word_spans, strict=True)
        assert entity.start in starts
        assert entity.end in ends


@given(generate_annotated_documents())
def test_split_sentences_ignores_entities(document):
    assert Segmenter().split_sentences(document) == Segmenter().split_sentences(replace(document, entities=()))


def test_tokenised_sentences_are_split_and_merged_for_gold_spans():
    sentences = (Sentence("ex New", ((0, 6),), (Context("a"),)), Sentence("Yorker", ((7, 13),), (Context("b"),)))
    document = Document("ex New Yorker", (Entity(3, 11, "New York", "LOC"),), sentences=sentences, is_tokenised=True)
    assert Segmenter().split_sentences(document) == list(sentences)
    (sentence,) = Segmenter().split_annotated_sentences(document)
    assert sentence.words == ["ex", "New", "York", "er"]
    assert sentence.contexts == (Context("a"), Context("b"))
