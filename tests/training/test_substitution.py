from dataclasses import replace

import pytest

from sidelight import ReadOptions, load_tagger
from sidelight.gazetteer import Gazetteer, GazetteerEntry
from sidelight.training.dataset import read_dataset
from sidelight.training.examples import select_epoch_examples
from sidelight.training.substitution import build_substituted_examples, copy_letter_case


@pytest.mark.parametrize(
    ("name", "mention", "expected"),
    [
        ("Wilson Disease", "breast cancer", "wilson disease"),
        ("wilson disease", "Breast cancer", "Wilson disease"),
        ("NEW ORLEANS", "La Paz", "NEW Orleans"),
        ("HIV Infection", "gout", "HIV infection"),
        ("東京", "大阪", "東京"),
    ],
)
def test_name_takes_the_case_of_the_mention(name, mention, expected):
    assert copy_letter_case(name, mention) == expected


def test_only_names_whose_matches_agree_with_the_gold_are_substituted(data_directory, trained_model_directory):
    names = {"city": ["Cork", "Oslo", "Riga"], "verb": ["left", "swam", "danced"]}
    gazetteer = Gazetteer(GazetteerEntry(name, label) for label, values in names.items() for name in values)
    model = replace(load_tagger(trained_model_directory).model, gazetteer=gazetteer)
    dataset = read_dataset([data_directory / "train.conll"], data_directory / "dev.conll", ReadOptions(), 0)
    examples = build_substituted_examples(dataset.train, model, share=0.5, epochs=2, seed=0)
    tagged_words = {
        (word, model.tag_set.tags[tag])
        for example in examples
        for word, tag in zip(example.features.text.words, example.tags, strict=True)
    }
    assert {tag for word, tag in tagged_words if word == "Riga"} == {"B-LOC"}
    assert "danced" not in {word.lower() for word, _ in tagged_words}
    assert len(select_epoch_examples(examples, 0, 0)) == 42
