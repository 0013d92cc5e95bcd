"""Entity-level precision, recall and F1."""

from sidelight.metrics.scores import Counts, MacroAverage, Scores, score_documents

__all__ = ["Counts", "MacroAverage", "Scores", "score_documents"]
