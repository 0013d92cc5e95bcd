"""A retrieval-augmented named-entity tagger. Names that need torch are imported on first use."""

import importlib
from typing import TYPE_CHECKING, Any

from sidelight.document import Context, Document, Entity, Sentence
from sidelight.errors import SidelightError

if TYPE_CHECKING:
    from sidelight.evaluation import evaluate_tagger
    from sidelight.formats import ReadOptions, read_documents
    from sidelight.inference import Tagger, load_tagger
    from sidelight.inference.export import export_model
    from sidelight.metrics import score_documents
    from sidelight.training import train_tagger
    from sidelight.training.distillation import distill_tagger
    from sidelight.training.sampling import sample_documents

_LAZY_MODULES = {
    "ReadOptions": "formats",
    "Tagger": "inference",
    "distill_tagger": "training.distillation",
    "evaluate_tagger": "evaluation",
    "export_model": "inference.export",
    "load_tagger": "inference",
    "read_documents": "formats",
    "sample_documents": "training.sampling",
    "score_documents": "metrics",
    "train_tagger": "training",
}

__all__ = [
    "Context",
    "Document",
    "Entity",
    "ReadOptions",
    "Sentence",
    "SidelightError",
    "Tagger",
    "distill_tagger",
    "evaluate_tagger",
    "export_model",
    "load_tagger",
    "read_documents",
    "sample_documents",
    "score_documents",
    "train_tagger",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY_MODULES:
        raise AttributeError(f"module 'sidelight' has no attribute {name!r}")
    return getattr(importlib.import_module(f"sidelight.{_LAZY_MODULES[name]}"), name)
