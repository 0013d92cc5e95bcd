"""The order in which the teacher labels passages."""

from collections.abc import Sequence

import numpy as np

from sidelight.document import Document
from sidelight.gazetteer import Gazetteer
from sidelight.retrieval.language_model import KneserNeyModel
from sidelight.segmentation import Segmenter

_MIN_CONFIDENT_SCORE = 0.9
_GAZETTEER_BONUS = 1.0
# The scale of the Gumbel noise, in standard deviations of the score. It keeps the selection varied.
_NOISE_SCALE = 0.25


def rank_passages(
    texts: Sequence[str],
    labelled_documents: Sequence[Document],
    gold_texts: Sequence[str],
    gazetteer: Gazetteer,
    generator: np.random.Generator,
) -> np.ndarray:
    """Return the indices of `texts`, with those first that resemble the text in which entities are known to be.

    The score is the difference in log perplexity (Moore and Lewis 2010) between a language model of `gold_texts` and
    the `labelled_documents` with a confident entity, and one of the others. A gazetteer match adds a bonus.
    """
    positive_texts = list(gold_texts)
    other_texts: list[str] = []
    for document in labelled_documents:
        is_confident = any((entity.score or 0) >= _MIN_CONFIDENT_SCORE for entity in document.entities)
        (positive_texts if is_confident else other_texts).append(document.text)
    scores = generator.gumbel(scale=_NOISE_SCALE, size=len(texts))
    if texts and positive_texts and other_texts:
        positive, other = (
            KneserNeyModel.fit(group).compute_log_perplexities(texts) for group in (positive_texts, other_texts)
        )
        scores += (other - positive) / max(float(np.std(other - positive)), 1e-6)
    if gazetteer:
        scores += _GAZETTEER_BONUS * np.array([_has_name(text, gazetteer) for text in texts])
    return np.argsort(-scores, kind="stable")


def _has_name(text: str, gazetteer: Gazetteer) -> bool:
    words = [text[start:end] for start, end in Segmenter().split_words(text)]
    return any(match.mode != "blocked" for match in gazetteer.find_matches(words))
