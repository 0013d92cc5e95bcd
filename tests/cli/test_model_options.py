from pathlib import Path

import pytest

from sidelight.cli.model_options import select_precision


@pytest.mark.parametrize(
    ("precision", "texts", "files", "expected"),
    [
        ("auto", ["Ines left Cork."], None, "fp32"),
        ("int8", ["Ines left Cork."], None, "int8"),
        ("auto", ["Ines left Cork."] * 1000, None, "auto"),
        ("auto", ["Ines left Cork."], [Path("posts.txt")], "auto"),
        ("auto", None, None, "auto"),
    ],
)
def test_only_a_short_text_skips_int8(precision, texts, files, expected):
    assert select_precision(precision, texts, files) == expected
