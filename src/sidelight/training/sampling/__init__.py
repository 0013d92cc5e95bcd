"""Selection of the sentences or documents that are most worth annotating."""

from sidelight.training.sampling.sample import sample_documents

__all__ = ["sample_documents"]
