"""The tagger, and saving and loading it."""

from sidelight.inference.loading import load_tagger
from sidelight.inference.tagger import Tagger

__all__ = ["Tagger", "load_tagger"]
