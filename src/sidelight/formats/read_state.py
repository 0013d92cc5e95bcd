"""State that the readers of all formats share while one input is read."""

from dataclasses import dataclass, field

from sidelight.document import MAX_LABEL_COUNT
from sidelight.errors import InputError
from sidelight.formats.findings import FindingLog, quote_value
from sidelight.formats.label_map import map_label
from sidelight.formats.options import ReadOptions
from sidelight.tag_schemes import OUTSIDE


@dataclass
class ReadState:
    """The input's name, options, findings and labels so far.

    Attributes:
        require_annotations: False when the input is text to tag, so that records without gold are kept.
    """

    source: str
    options: ReadOptions
    finding_log: FindingLog
    require_annotations: bool = True
    labels: set[str] = field(default_factory=set)

    def add_finding(self, kind: str, line: int | None, detail: str = "") -> None:
        self.finding_log.add_finding(kind, self.source, line, detail)

    def build_error(self, line: int | None, message: str) -> InputError:
        return InputError(self.source, line, message)

    def resolve_label(self, label: str, line: int | None) -> str | None:
        """Apply the label map and the limit on labels. Return None if the entity is dropped."""
        new_label = label if label == OUTSIDE else map_label(label, self.options.label_map)
        if new_label == OUTSIDE:
            self.add_finding(f"dropped entities whose label {quote_value(label)} maps to O", line)
            return None
        self.labels.add(new_label)
        if len(self.labels) > MAX_LABEL_COUNT:
            raise self.build_error(
                line,
                f"label {quote_value(new_label)} exceeds the limit of {MAX_LABEL_COUNT:,} labels. "
                "Check --tag-column, or merge labels with --label-map.",
            )
        return new_label
