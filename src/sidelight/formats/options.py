"""Options that apply wherever a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    """The library form of `--format`, `--tag-column`, `--text-column`, `--encoding`, `--label-map` and `--lines`."""

    format: str | None = None
    tag_column: str | None = None
    text_column: str | None = None
    encoding: str = "utf-8"
    label_map: Mapping[str, str] = field(default_factory=dict)
    lines: bool = False
