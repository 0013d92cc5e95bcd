"""Lists of entity names: reading, matching and linking."""

from sidelight.gazetteer.entries import GazetteerEntry, GazetteerMatch, GazetteerMode
from sidelight.gazetteer.gazetteer import Gazetteer
from sidelight.gazetteer.linking import Linker
from sidelight.gazetteer.reading import read_gazetteer
from sidelight.gazetteer.training_links import TrainingLink, collect_training_links

__all__ = [
    "Gazetteer",
    "GazetteerEntry",
    "GazetteerMatch",
    "GazetteerMode",
    "Linker",
    "TrainingLink",
    "collect_training_links",
    "read_gazetteer",
]
