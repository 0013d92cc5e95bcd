"""The effect of `--labels` and `--label-map` on a tagger's output."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from sidelight.document import Document
from sidelight.errors import SidelightError
from sidelight.formats.label_map import map_label
from sidelight.tag_schemes import OUTSIDE


@dataclass(frozen=True)
class LabelSelection:
    """`label_names` gives the output name of each selected label of the model."""

    label_names: Mapping[str, str]
    is_complete: bool

    @property
    def model_labels(self) -> list[str] | None:
        """The `labels` argument of `Tagger.tag_documents`."""
        return None if self.is_complete else list(self.label_names)

    @property
    def output_labels(self) -> list[str]:
        return list(dict.fromkeys(self.label_names.values()))

    def rename_labels(self, document: Document) -> Document:
        entities = (replace(item, label=self.label_names.get(item.label, item.label)) for item in document.entities)
        return replace(document, entities=tuple(entities))


def select_labels(model_labels: Iterable[str], requested: str | None, label_map: Mapping[str, str]) -> LabelSelection:
    """`requested` is a comma-separated list of names after mapping, or None for all of them."""
    all_names = {label: map_label(label, label_map) for label in model_labels}
    available_names = [name for name in dict.fromkeys(all_names.values()) if name != OUTSIDE]
    selected_names = available_names if requested is None else _parse_names(requested, available_names)
    if not selected_names:
        raise SidelightError(f"--labels and --label-map leave no label. Keep one of {', '.join(all_names)}.")
    label_names = {label: name for label, name in all_names.items() if name in selected_names}
    return LabelSelection(label_names, is_complete=len(label_names) == len(all_names))


def _parse_names(requested: str, available_names: list[str]) -> list[str]:
    names = [name.strip() for name in requested.split(",") if name.strip()]
    for name in names:
        if name not in available_names:
            raise SidelightError(f"--labels: the model has no label {name!r}. Use {', '.join(available_names)}.")
    return names
