"""The settings that the dev set selects after training: the bias, case restoration, and whether to keep the corpus."""

import logging
from dataclasses import replace

import numpy as np

from sidelight.inference.model import Model
from sidelight.retrieval.corpus import Corpus
from sidelight.training.config import TrainingConfig
from sidelight.training.validation import Validator

logger = logging.getLogger(__name__)


def calibrate_model(
    model: Model, validator: Validator, config: TrainingConfig, dev_emissions: np.ndarray | None = None
) -> Model:
    """Tune the entity bias with and without the corpus. With `auto`, drop a corpus that does not raise dev F1.

    Args:
        dev_emissions: Those that the trainer computed for the kept epoch.
    """

    def get_emissions(has_corpus: bool) -> np.ndarray:
        if dev_emissions is not None and has_corpus == config.trains_on_contexts:
            return dev_emissions
        return validator.compute_emissions(has_corpus)

    retriever, tunes_bias = model.retriever, config.tune_entity_bias
    emissions = get_emissions(True)
    full = validator.calibrate(emissions, tunes_bias)
    plain = validator.calibrate(get_emissions(False), tunes_bias) if retriever.corpus else full
    summary = {"dev_f1_without_corpus": plain.f1}
    if retriever.corpus and retriever.settings.method == "bm25" and config.restore_case:
        summary["dev_f1_without_restored_case"] = full.f1
        restored = validator.calibrate(validator.compute_restored_emissions(emissions), tunes_bias)
        if restored.f1 > full.f1:
            logger.info("Letter case is restored from the corpus, which adds %.2f.", 100 * (restored.f1 - full.f1))
            full, retriever = restored, replace(retriever, settings=replace(retriever.settings, restore_case=True))
    summary["dev_f1"] = full.f1
    comparison = f" with the corpus and {100 * plain.f1:.2f} without it" if retriever.corpus else ""
    logger.info("Dev F1 is %.2f%s.", 100 * full.f1, comparison)
    if config.retrieval == "auto" and retriever.corpus and full.f1 <= plain.f1:
        logger.warning(
            "The corpus does not help on the dev set, so the model is saved without it and tags with no context."
        )
        plain_settings = replace(retriever.settings, document_mentions=0, neighbor_words=0, restore_case=False)
        retriever = replace(retriever, corpus=Corpus(), settings=plain_settings)
        summary["dev_f1"] = plain.f1
    settings = replace(model.settings, entity_bias=full.entity_bias, entity_bias_without_corpus=plain.entity_bias)
    return replace(model, retriever=retriever, settings=settings, summary=model.summary | summary)
