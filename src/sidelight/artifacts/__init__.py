"""Atomic, versioned model, index and checkpoint directories, and atomic output files."""
