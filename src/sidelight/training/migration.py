"""Resumption of a training run that was stored in format version 1."""

from pathlib import Path

from sidelight.artifacts.job import read_job_inputs
from sidelight.artifacts.manifest import MANIFEST_NAME, get_artifact_kind, read_json
from sidelight.training.config import TrainingConfig

# The settings that version 1 lacks, with the values that give its behaviour.
_ADDED_SETTINGS = {
    "case_flags": False,
    "entity_free_share": 1.0,
    "evaluation_interval": 1,
    "language_model": None,
    "name_substitution": 0.0,
    "objective": "dropout",
    "pool_mentions": False,
    "replay_share": 0.2,
    "schedule": "linear",
    "temperature": 1.0,
}
_KEYS_WITH_NEW_DEFAULTS = ("context_dropout", "learning_rate")


def migrate_config(config: TrainingConfig, directory: Path) -> tuple[TrainingConfig, set[str]]:
    """Return `config` with the defaults of a version 1 run in `directory`, and the keys that this run did not store."""
    stored = read_job_inputs(directory)
    if stored is None and get_artifact_kind(directory) == "model":
        stored = read_json(directory / MANIFEST_NAME)["content"]["summary"].get("config")
    if stored is None or not _ADDED_SETTINGS.keys().isdisjoint(stored):
        return config, set()
    unset_keys = TrainingConfig.model_fields.keys() - config.model_fields_set
    settings = _ADDED_SETTINGS | {key: stored[key] for key in _KEYS_WITH_NEW_DEFAULTS if key in stored}
    defaults = {key: value for key, value in settings.items() if key in unset_keys}
    return config.model_copy(update=defaults), defaults.keys() & _ADDED_SETTINGS.keys()
