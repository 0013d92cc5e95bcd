"""Conversion between files and Documents."""

from sidelight.formats.options import ReadOptions
from sidelight.formats.reading import read_documents

__all__ = ["ReadOptions", "read_documents"]
