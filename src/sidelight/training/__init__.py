"""Configuration, data preparation, the training loop and its checkpoints."""

from sidelight.training.train import train_tagger

__all__ = ["train_tagger"]
