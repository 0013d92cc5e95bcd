"""The `--label-map` option."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from sidelight.errors import InputError, SidelightError
from sidelight.formats.streams import open_text

WILDCARD = "*"


def parse_label_map(arguments: Iterable[str]) -> dict[str, str]:
    """Merge arguments, each either `OLD=NEW,OLD2=NEW2` or the path of a JSON file."""
    label_map: dict[str, str] = {}
    for argument in arguments:
        is_file = argument.lower().endswith(".json") or ("=" not in argument and Path(argument).exists())
        for old, new in _read_pairs(argument) if is_file else _split_pairs(argument):
            if label_map.setdefault(old, new) != new:
                raise SidelightError(f"--label-map maps {old!r} to both {label_map[old]!r} and {new!r}. Keep one.")
    return label_map


def map_label(label: str, label_map: Mapping[str, str]) -> str:
    """Return the new name of `label`; `O` means that its entities are dropped."""
    return label_map.get(label, label_map.get(WILDCARD, label))


def _split_pairs(argument: str) -> list[tuple[str, str]]:
    pairs = []
    for item in filter(str.strip, argument.split(",")):
        old, _, new = (part.strip() for part in item.partition("="))
        if not old or not new:
            raise SidelightError(f"--label-map {item!r} is neither OLD=NEW nor a JSON file. Example: PERSON=PER,MISC=O")
        pairs.append((old, new))
    return pairs


def _read_pairs(path: str) -> list[tuple[str, str]]:
    remedy = 'Write an object such as {"PERSON": "PER"}, or a list of tag names such as ["O", "B-PER"].'
    with open_text(path) as stream:
        try:
            value = json.loads(stream.read_document())
        except json.JSONDecodeError as error:
            raise InputError(path, error.lineno, f"the label map is not valid JSON ({error.msg}). {remedy}") from error
    if isinstance(value, list):
        value = {str(index): name for index, name in enumerate(value)}
    if isinstance(value, dict) and all(type(index) is int for index in value.values()):
        value = {str(index): name for name, index in value.items()}
    if not isinstance(value, dict) or not all(isinstance(name, str) and name for name in value.values()):
        raise InputError(path, None, f"the label map's values are not all names. {remedy}")
    return list(value.items())
