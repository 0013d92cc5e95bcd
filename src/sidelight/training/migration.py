"""Resumption of a training run that was stored in an earlier format version."""

from pathlib import Path

from sidelight.artifacts.job import read_job_inputs
from sidelight.artifacts.manifest import MANIFEST_NAME, get_artifact_kind, read_json
from sidelight.training.config import TrainingConfig

# The settings that each version added, with the values that give the behaviour of earlier versions.
_VERSION_2_SETTINGS = {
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
_VERSION_3_SETTINGS = {"restore_case": False}
_KEYS_WITH_NEW_DEFAULTS = ("context_dropout", "learning_rate")


def migrate_config(config: TrainingConfig, directory: Path) -> tuple[TrainingConfig, set[str]]:
    """Return `config` with the defaults of an earlier version's run in `directory`, and the keys that it lacks."""
    stored = read_job_inputs(directory)
    if stored is None and get_artifact_kind(directory) == "model":
        stored = read_json(directory / MANIFEST_NAME)["content"]["summary"].get("config")
    if stored is None or not _VERSION_3_SETTINGS.keys().isdisjoint(stored):
        return config, set()
    added_settings = _VERSION_3_SETTINGS | (
        _VERSION_2_SETTINGS if _VERSION_2_SETTINGS.keys().isdisjoint(stored) else {}
    )
    unset_keys = TrainingConfig.model_fields.keys() - config.model_fields_set
    settings = added_settings | {key: stored[key] for key in _KEYS_WITH_NEW_DEFAULTS if key in stored}
    defaults = {key: value for key, value in settings.items() if key in unset_keys}
    return config.model_copy(update=defaults), defaults.keys() & added_settings.keys()
