"""The runs of a study, with the checksums that identify them and the signature that the report shows."""

import platform
from importlib import metadata
from itertools import product
from typing import Any

from sidelight.artifacts.manifest import compute_json_checksum
from sidelight.datasets.resolution import compute_sha256
from sidelight.experiments.checkpoints import Checkpoint
from sidelight.experiments.coverage import list_rankings
from sidelight.experiments.methods import ALPHA_METHODS, SIMILARITY_METHODS, Method, list_alphas
from sidelight.experiments.records import Plan, PlannedRun, StudyPlan
from sidelight.experiments.retrieval_cache import RetrievalCache
from sidelight.experiments.splits import read_splits
from sidelight.experiments.training_run import build_training_config

_PACKAGE_NAMES = ("sidelight", "torch", "transformers", "tokenizers", "numpy")
_PATH_KEYS = {"train", "dev", "test", "corpus", "encoders", "retrieval_encoder", "language_model"}


def build_plan(caches: list[RetrievalCache]) -> Plan:
    installed = {name: next(iter(metadata.distributions(name=name)), None) for name in _PACKAGE_NAMES}
    versions = {name: distribution.version for name, distribution in installed.items() if distribution}
    return Plan(versions={"python": platform.python_version(), **versions}, studies=list(map(_plan_study, caches)))


def _describe_retrieval(cache: RetrievalCache, method: Method, alpha: float | None) -> list[Any]:
    return [
        method,
        alpha,
        method != "none" and [cache.study.corpus_key, cache.study.settings.top_k],
        method in SIMILARITY_METHODS and cache.vectors_path.name,
        method in ALPHA_METHODS and cache.perplexities_path.name,
    ]


def _plan_runs(cache: RetrievalCache) -> list[PlannedRun]:
    study, settings, runs = cache.study, cache.study.settings, []
    for seed, encoder, method in product(settings.seeds, study.encoders, settings.methods):
        unused_keys = {"checkpoint_interval_seconds"} | (set() if method == "default" else {"restore_case"})
        config = build_training_config(settings, method, seed).model_dump(exclude=unused_keys)
        inputs = [study.data.key, encoder.checksum, encoder.layer_count, config]
        for alpha in list_alphas(method, settings.alphas):
            key = compute_json_checksum([inputs, _describe_retrieval(cache, method, alpha)])
            is_in_sweep = alpha is not None and seed in settings.seeds[: settings.sweep_seed_count]
            runs.append(
                PlannedRun(
                    key=key, encoder=encoder.name, method=method, alpha=alpha, seed=seed, is_in_sweep=is_in_sweep
                )
            )
    return runs


def _plan_study(cache: RetrievalCache) -> StudyPlan:
    study, settings = cache.study, cache.study.settings
    rankings = [_describe_retrieval(cache, *ranking) for ranking in list_rankings(settings)]
    config = build_training_config(settings, "default", settings.seeds[0]).model_dump(exclude={"restore_case"})
    coverage_key = compute_json_checksum([study.data.key, settings.coverage_sample, rankings, config])
    return StudyPlan(
        name=study.name,
        source=study.source,
        is_out_of_domain=settings.remove_own_domain,
        is_sampled=bool(settings.max_sentences or settings.max_passages),
        statistics=read_splits(study.data).statistics,
        signature=_build_signature(cache),
        coverage_key=f"coverage-{coverage_key}" if rankings else None,
        runs=_plan_runs(cache),
    )


def _format_checkpoint(checkpoint: Checkpoint) -> str:
    return f"{checkpoint.name}, checksum {checkpoint.checksum}"


def _build_signature(cache: RetrievalCache) -> dict[str, Any]:
    """Return settings and checksums. Files are shown by name only, so that a report reveals no directory."""
    study, settings = cache.study, cache.study.settings
    paths = study.data.paths | {f"corpus {number}": path for number, path in enumerate(study.corpus_paths, 1)}
    return {
        **{
            key: f"{path.name}, SHA-256 {compute_sha256(path)}" if path.is_file() else path.name
            for key, path in paths.items()
        },
        "corpus passages": len(cache.open_corpus()),
        "corpus checksum": study.corpus_key,
        "encoders": list(map(_format_checkpoint, study.encoders)),
        "retrieval_encoder": study.retrieval_encoder and _format_checkpoint(study.retrieval_encoder),
        "language_model": _format_checkpoint(study.language_model) if study.language_model else "kneser-ney",
        **settings.model_dump(exclude={*_PATH_KEYS, "training"}),
        **settings.training.model_dump(exclude_unset=True),
    }
