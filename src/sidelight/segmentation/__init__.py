"""Sentences, words and index terms, with offsets, and the duplicate key. Everything runs in linear time."""

from sidelight.segmentation.characters import is_unspaced
from sidelight.segmentation.duplicate_key import compute_duplicate_key
from sidelight.segmentation.fitting import fit_segmenter
from sidelight.segmentation.segmenter import Segmenter
from sidelight.segmentation.terms import find_term_spans, split_terms

__all__ = ["Segmenter", "compute_duplicate_key", "find_term_spans", "fit_segmenter", "is_unspaced", "split_terms"]
