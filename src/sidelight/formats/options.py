"""Options that apply wherever a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    """The library form of `--format`, `--tag-column`, `--text-column`, `--encoding`, `--label-map` and `--lines`.

    Attributes:
        strict: Whether an entity with an ill-formed tag sequence, such as one that starts with `I-`, is dropped.
        is_prediction: Whether the file is a tagger's output. Of several tag columns, the last is then read.
    """

    format: str | None = None
    tag_column: str | None = None
    text_column: str | None = None
    encoding: str = "utf-8"
    label_map: Mapping[str, str] = field(default_factory=dict)
    lines: bool = False
    strict: bool = False
    is_prediction: bool = False
