"""A tagger's scores and errors on annotated documents."""

from sidelight.evaluation.error_analysis import ERROR_KINDS, TaggingError
from sidelight.evaluation.evaluate import Evaluation, evaluate_tagger
from sidelight.evaluation.link_scores import LinkScores

__all__ = ["ERROR_KINDS", "Evaluation", "LinkScores", "TaggingError", "evaluate_tagger"]
