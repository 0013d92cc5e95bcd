"""Subword alignment, batching, and the transformer's forward pass."""
