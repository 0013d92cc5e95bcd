"""Reading of an experiment's TOML file. A top-level key applies to each dataset whose table does not set it."""

import difflib
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sidelight.errors import SidelightError
from sidelight.experiments.settings import RESERVED_TRAINING_KEYS, StudySettings
from sidelight.training.config import TrainingConfig

Table = dict[str, Any]


@dataclass(frozen=True)
class StudyConfig:
    """One dataset's settings. `layers` are its TOML tables by rising priority, each with the prefix of its keys."""

    name: str
    path: Path
    layers: list[tuple[str, Table]]

    def build_error(self, key: str, message: str) -> SidelightError:
        """Return an error that names the dotted `key` where the user wrote it."""
        first, _, second = key.partition(".")
        prefixes = [
            prefix for prefix, table in self.layers if first in table and (not second or second in table[first])
        ]
        prefix = prefixes[-1] if prefixes else f"{self.path}: datasets.{self.name}."
        return SidelightError(f"{prefix}{key}: {message}")

    @contextmanager
    def attribute_errors(self, key: str) -> Iterator[None]:
        try:
            yield
        except SidelightError as error:
            raise self.build_error(key, str(error)) from error

    def validate_settings(self) -> StudySettings:
        try:
            settings = StudySettings(**reduce(_merge_tables, (table for _, table in self.layers)))
        except ValidationError as error:
            detail = error.errors()[0]
            keys = [str(key) for key in detail["loc"][: 2 if detail["loc"][0] == "training" else 1]]
            if detail["type"] == "extra_forbidden":
                raise self.build_error(".".join(keys), _describe_unknown_key(keys)) from error
            raise self.build_error(".".join(keys), f"{detail['input']!r} is not valid. {detail['msg']}.") from error
        for key in sorted(settings.training.model_fields_set & RESERVED_TRAINING_KEYS.keys()):
            replacement = RESERVED_TRAINING_KEYS[key]
            remedy = f"Use {replacement}, outside [training]." if replacement else "Remove it."
            raise self.build_error(f"training.{key}", f"the experiment sets this for each run. {remedy}")
        return settings


def _describe_unknown_key(keys: list[str]) -> str:
    known_keys = list(TrainingConfig.model_fields) if len(keys) > 1 else ["datasets", *StudySettings.model_fields]
    if len(keys) == 1 and keys[0] in TrainingConfig.model_fields.keys() - RESERVED_TRAINING_KEYS.keys():
        return f"this is a training setting. Write it as training.{keys[0]}."
    if len(keys) > 1 and keys[1] in StudySettings.model_fields:
        return "this is not a training setting. Move it above the [training] table."
    return f"this is not a setting. Use {', '.join(difflib.get_close_matches(keys[-1], known_keys, 1) or known_keys)}."


def _merge_tables(base: Table, override: Table) -> Table:
    return base | {
        key: _merge_tables(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in override.items()
    }


def _pop_dataset_tables(table: Table, prefix: str) -> dict[str, Table]:
    value = table.pop("datasets", {})
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return {name: {} for name in value}
    if not isinstance(value, dict) or not all(isinstance(item, dict) for item in value.values()):
        raise SidelightError(f"{prefix}datasets: give a list of names, or a [datasets.NAME] table for each dataset.")
    return value


def _parse_override(text: str) -> Table:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise SidelightError(f"--set {text} is not TOML. Write it like --set 'encoders=[\"NAME\"]'.") from error


def read_config(path: Path, overrides: Sequence[str] = (), dataset_names: Sequence[str] = ()) -> list[StudyConfig]:
    """Return the datasets of `path`, or only `dataset_names`. `overrides` are TOML lines that outrank the file."""
    try:
        file_table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise SidelightError(f"{path} is not valid TOML: {error}. Correct that line.") from error
    override_table: Table = reduce(_merge_tables, map(_parse_override, overrides), {})
    sources = [
        (prefix, table, _pop_dataset_tables(table, prefix))
        for prefix, table in ((f"{path}: ", file_table), ("--set ", override_table))
    ]
    names = list(sources[0][2])
    if unknown_names := [name for name in (*dataset_names, *sources[1][2]) if name not in names]:
        raise SidelightError(f"{path} has no dataset {unknown_names[0]}. Its datasets are: {', '.join(names)}.")
    configs = []
    for name in dict.fromkeys(dataset_names or names or [""]):
        layers = []
        for prefix, table, dataset_tables in sources:
            layers += [(prefix, table), (f"{prefix}datasets.{name}.", dataset_tables.get(name, {}))]
        configs.append(StudyConfig(name, path, layers))
    if not names:
        configs[0].validate_settings()  # Names a misspelt `datasets`.
        raise SidelightError(
            f'{path}: datasets: the key is missing. Add datasets = ["ncbi"] or a [datasets.NAME] table.'
        )
    return configs
