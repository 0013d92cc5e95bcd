import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight import Document, SidelightError
from sidelight.redaction import RedactionSettings
from sidelight.redaction.key_file import build_key_record
from sidelight.redaction.mentions import Mention
from sidelight.redaction.redactor import redact_mentions


def redact_marked(marked_text, style="pseudonym", **document_values):
    """Redact a text in which the model's mentions are written <LABEL:name>."""
    text, mentions = "", []
    for prefix, label, name in re.findall(r"([^<]*)(?:<(\w+):([^>]*)>)?", marked_text):
        text += prefix + name
        if label:
            mentions.append(Mention(len(text) - len(name), len(text), label, name))
    return redact_mentions(Document(text, **document_values), mentions, RedactionSettings(style))


@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("<PER:Ines>\tmet <PER:Omar>\r\n in <LOC:Cork>. Ines ", "[PER_1]\tmet [PER_2]\r\n in [LOC_1]. [PER_1] "),
        ("INES, ines and Inés's <PER:Ines>", "[PER_1], [PER_1] and [PER_1]'s [PER_1]"),
        ("<PER:Ann> sent the annual Annex to Joann", "[PER_1] sent the annual Annex to Joann"),
        ("<PER:Maria Lopez>: maria_lopez@example.org #MariaLopez", "[PER_1]: [PER_1]@example.org #[PER_1]"),
        (
            "<PER:Maria Lopez> is Maria\nLopez. Lopez saw Maria. Lopez",
            "[PER_1] is [PER_1]. [PER_2] saw [PER_3]. [PER_2]",
        ),
        ("<PER:Jan van Dam> has a van", "[PER_1] has a van"),
        ("<LOC:New York> is new. NEW-YORK", "[LOC_1] is new. [LOC_1]"),
        ("<PER:Will> will tell us of the <LOC:US>. Will!", "[PER_1] will tell us of the [LOC_1]. [PER_1]!"),
        ("<PER:Cork> is in <LOC:Cork>", "[PER_1] is in [PER_1]"),
        ("<LOC:東京>に住む。東京都と京都", "[LOC_1]に住む。[LOC_1]都と京都"),
        ("<PER:Ines> I\u00adnes Ｉｎｅｓ Ine\u0301s 😀Ines", "[PER_1] [PER_1] [PER_1] [PER_1] 😀[PER_1]"),
        ("<ORG:Red Sea>, <ORG:Sea Line>, Red Sea Line", "[ORG_1], [ORG_2], [ORG_2]"),
        ("[PER_1] met <PER:Ines>", "[PER_1] met [PER_2]"),
        ("<PER:A> A a <MISC:-> -", "[PER_1] A a [MISC_1] -"),
    ],
)
def test_names_and_their_other_occurrences_are_replaced(marked_text, expected):
    assert redact_marked(marked_text).document.text == expected


@pytest.mark.parametrize(("style", "expected"), [("label", "[PER] in [LOC]"), ("mask", "█████ in █████")])
def test_styles(style, expected):
    assert redact_marked("<PER:Ines Okoro> in <LOC:Cork>", style).document.text == expected


def test_an_improbable_title_does_not_change_the_pseudonym():
    mentions = [Mention(0, 8, "PER", "Ines"), Mention(10, 14, "PER", "Ines")]
    assert (
        redact_mentions(Document("Dr. Ines, Ines"), mentions, RedactionSettings()).document.text == "[PER_1], [PER_1]"
    )


def test_the_id_and_nested_fields_lose_the_names():
    fields = {
        "title": "About MARIA LOPEZ",
        "words": ["New", "York", "won"],
        "nested": [{"Maria Lopez": {"room": 4711, "floor": 2, "is_open": True}, "maria lopez": None}],
        "entities": [{"start": 0, "end": 11, "kb_id": "Q1"}],
        "contexts": [{"text": "She is a singer"}],
    }
    redaction = redact_marked("<PER:Maria Lopez>, <LOC:New York>, <ID:4711>", "label", id="lopez-7", fields=fields)
    assert redaction.document.id == "[PER]-7"
    assert redaction.document.fields == {
        "title": "About [PER]",
        "words": ["[LOC]", "[LOC]", "won"],
        "nested": [{"[PER]": {"room": "[ID]", "floor": 2, "is_open": True}, "[PER]_2": None}],
    }
    assert "Lopez" not in repr(redaction)
    assert build_key_record(redaction)["original_fields"] == fields


def test_excessive_nesting_is_an_input_error():
    with pytest.raises(SidelightError, match="levels of nesting"):
        redact_marked("<PER:Ines>", fields={"tree": json.loads("[" * 200 + "]" * 200)})


@given(st.lists(st.sampled_from(["Ines", "ines", "Okoro", "東", "7", " ", "\r\n", ".", "😀", "\u0301"])), st.data())
def test_the_key_restores_the_text_and_every_mention_is_covered(pieces, data):
    text = "".join(pieces) + "."
    offsets = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    mentions = [Mention(start, end, "PER", text[start:end]) for start, end in data.draw(st.lists(offsets))]
    redaction = redact_mentions(Document(text), mentions, RedactionSettings())
    restored = redaction.document.text
    for item in reversed(build_key_record(redaction)["replacements"]):
        assert restored[item["start"] : item["end"]] == item["placeholder"]
        restored = restored[: item["start"]] + item["text"] + restored[item["end"] :]
    assert restored == text
    for mention in mentions:
        assert any(item.start <= mention.start and mention.end <= item.end for item in redaction.removed)
