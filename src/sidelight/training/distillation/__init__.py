"""Distillation: a teacher labels passages of a corpus, and a small student learns from them."""

from sidelight.training.distillation.distill import DistillationResult, distill_tagger

__all__ = ["DistillationResult", "distill_tagger"]
