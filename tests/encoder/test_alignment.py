import itertools
import re

import pytest
import transformers
from hypothesis import given
from hypothesis import strategies as st

from sidelight import Document, SidelightError
from sidelight.encoder.alignment import WordAligner
from sidelight.encoder.checkpoint import resolve_checkpoint
from sidelight.encoder.defaults import (
    ENGLISH_ENCODERS,
    MULTILINGUAL_ENCODERS,
    check_vocabulary,
    select_default_encoders,
)
from sidelight.encoder.tokenizer import SlowTokenizer, load_tokenizer
from sidelight.segmentation import Segmenter

JAPANESE_VOCABULARY = "[PAD] [UNK] [CLS] [SEP] [MASK] a 東京 東 京 都 に 住む 。 ABC 社 ガス の |".split()


def split_sentences(text):
    return Segmenter().split_sentences(Document(text))


@pytest.fixture(scope="module")
def japanese_aligner(tmp_path_factory):
    directory = tmp_path_factory.mktemp("japanese-bert")
    (directory / "vocab.txt").write_text("\n".join(JAPANESE_VOCABULARY), encoding="utf-8")
    options = {"word_tokenizer_type": "mecab", "mecab_kwargs": {"mecab_dic": "unidic_lite"}}
    transformers.BertJapaneseTokenizer(directory / "vocab.txt", **options).save_pretrained(directory)
    transformers.BertConfig().save_pretrained(directory)
    return WordAligner(load_tokenizer(directory))


@pytest.fixture(scope="module")
def aligners(japanese_aligner, tiny_encoder_directory):
    directories = tiny_encoder_directory, resolve_checkpoint("distilbert/distilroberta-base")
    return [japanese_aligner, *(WordAligner(load_tokenizer(directory)) for directory in directories)]


@pytest.mark.parametrize("name", ["distilbert/distilroberta-base", "sentence-transformers/all-MiniLM-L6-v2"])
def test_subwords_equal_those_of_transformers_on_split_words(name):
    directory = resolve_checkpoint(name)
    (sentence,) = split_sentences("Zoë's ataxia-telangiectasia (A-T) was seen in Reykjavík 🌊.")
    tokenizer = load_tokenizer(directory)
    ids = itertools.chain(*WordAligner(tokenizer).align_sentence(sentence).subword_ids)
    reference = transformers.AutoTokenizer.from_pretrained(directory, add_prefix_space=True)
    assert [*tokenizer.prefix_ids, *ids, *tokenizer.suffix_ids] == reference(
        sentence.words, is_split_into_words=True
    ).input_ids


def test_special_token_text_is_ordinary_text(aligners):
    for aligner in aligners[1:]:
        ids = set(itertools.chain(*aligner.tokenizer.encode_texts(["[SEP]", "</s>", "[CLS]", "<s>"])))
        assert ids.isdisjoint(aligner.tokenizer.prefix_ids + aligner.tokenizer.suffix_ids)


def test_offsets_are_recovered_for_japanese_bert(japanese_aligner):
    assert isinstance(japanese_aligner.tokenizer, SlowTokenizer)
    (sentence,) = split_sentences("ＡＢＣ社のｶﾞｽの大阪の東京に住む。")
    text = japanese_aligner.align_sentence(sentence)
    assert text.words == ["ＡＢＣ", "社", "の", "ｶﾞｽ", "の", "大阪", "の", "東京", "に", "住む", "。"]
    assert [JAPANESE_VOCABULARY[ids[0]] for ids in text.subword_ids[3:8]] == ["ガス", "の", "[UNK]", "の", "東京"]


def test_subwords_do_not_join_a_name_to_a_particle():
    class JoiningTokenizer:
        def encode_with_offsets(self, text):
            matches = list(re.finditer("日本の|日本|.", text))
            return [ord(match[0][0]) for match in matches], [match.start() for match in matches]

    text = WordAligner(JoiningTokenizer()).align_sentence(*split_sentences("「日本の本」"))
    assert text.words == ["「", "日本", "の", "本", "」"]
    assert text.subword_ids == [[ord(word[0])] for word in text.words]


def test_gold_boundary_splits_a_subword(japanese_aligner):
    (sentence,) = split_sentences("東京に住む")
    assert japanese_aligner.align_sentence(sentence, [1]).words[:2] == ["東", "京"]


@given(st.text(st.characters() | st.sampled_from("東京にすむ。ｶﾞ a\u200b\ud800"), max_size=30))
def test_words_are_ordered_slices_that_hold_every_letter(aligners, text):
    for aligner, sentence in itertools.product(aligners, split_sentences(text)):
        aligned = aligner.align_sentence(sentence)
        assert aligned.words == [text[start:end] for start, end in aligned.spans]
        assert all(first[1] <= second[0] for first, second in itertools.pairwise(aligned.spans))
        assert all(aligned.subword_ids)
        assert sum(map("".join(aligned.words).count, "東京a")) == sum(map(sentence.text.count, "東京a"))


def test_default_encoders_follow_the_script():
    assert (
        select_default_encoders(["The café in Cork was closed on Monday, so we went home."] + ["Plain text."] * 20)
        == ENGLISH_ENCODERS
    )
    assert select_default_encoders(["東京に住む。"]) == MULTILINGUAL_ENCODERS


def test_encoder_that_lacks_the_script_is_rejected(aligners):
    check_vocabulary("tiny", aligners[1], split_sentences("Ines left Cork."))
    with pytest.raises(SidelightError, match="100% of the text into unknown tokens"):
        check_vocabulary("tiny", aligners[1], split_sentences("Привет мир"))
