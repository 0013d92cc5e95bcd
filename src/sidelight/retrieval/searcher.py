"""The interface of the retrieval methods."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from sidelight.retrieval.corpus import Hit


class Searcher(ABC):
    @abstractmethod
    def find_hits(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        """Return up to `top_k` hits for each text, best first. No hit has the duplicate key of its text."""
