"""Assignment of knowledge-base identifiers to entities."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from sidelight.document import Document, Entity
from sidelight.gazetteer.abbreviations import expand_abbreviations, find_abbreviations
from sidelight.gazetteer.entries import MAX_NAME_LENGTH
from sidelight.gazetteer.gazetteer import Gazetteer
from sidelight.gazetteer.link_table import LinkCandidate, LinkTable, compute_link_key
from sidelight.gazetteer.normalisation import compute_folded_key, is_abbreviation
from sidelight.gazetteer.training_links import TrainingLink
from sidelight.gazetteer.variants import split_coordination, substitute_words

# Chosen on the development split of the NCBI disease corpus; see benchmarks/linking.py.
DEFAULT_THRESHOLD = 0.6
SUBSTITUTION_PENALTY = 0.05
NEIGHBOUR_COUNT = 20
CACHE_SIZE = 50_000

_NUMBER = re.compile(r"\d+")


class _ScoredLink(NamedTuple):
    score: float = 0.0
    kb_id: str | None = None


def _has_conflicting_number(mention_key: str, name_key: str) -> bool:
    """Return whether both hold numbers and the name has one that the mention lacks: `type 1` against `type 2`."""
    mention_numbers = set(_NUMBER.findall(mention_key))
    return bool(mention_numbers) and not mention_numbers.issuperset(_NUMBER.findall(name_key))


class Linker:
    """Links by exact match and the document's abbreviations, then by similarity. Tables are built on first use.

    Args:
        labels: The model's labels. A similar name with one of these labels does not link an entity with another.
        threshold: The lowest trigram similarity that links an entity. Above 1, only exact matches link.
    """

    def __init__(
        self,
        gazetteer: Gazetteer,
        training_links: Sequence[TrainingLink] = (),
        labels: Collection[str] = (),
        threshold: float = DEFAULT_THRESHOLD,
    ) -> None:
        self._gazetteer = gazetteer
        self._training_links = training_links
        self._labels = labels
        self._threshold = threshold
        self._similar_links: dict[tuple[str, str], _ScoredLink] = {}

    @cached_property
    def _table(self) -> LinkTable:
        return LinkTable(self._gazetteer.entries, self._training_links)

    @cached_property
    def _conflicting_labels(self) -> dict[str, set[str]]:
        """Map each label to the other known labels with which it shares no identifier in the training set."""
        identifiers: defaultdict[str, set[str]] = defaultdict(set, {label: set() for label in self._labels})
        for link in self._training_links:
            identifiers[link["label"]].add(link["kb_id"])
        return {
            label: {other for other in identifiers if other != label and kb_ids.isdisjoint(identifiers[other])}
            for label, kb_ids in identifiers.items()
        }

    def link_document(self, document: Document) -> Document:
        """Replace each entity's `kb_id`, by None where nothing links. Without any identifiers, return `document`."""
        if not document.entities or self._table.is_empty:
            return document
        abbreviations = find_abbreviations(document)
        entities = (replace(entity, kb_id=self._link_entity(entity, abbreviations)) for entity in document.entities)
        return replace(document, entities=tuple(entities))

    def _link_entity(self, entity: Entity, abbreviations: Mapping[str, str]) -> str | None:
        if len(entity.text) > MAX_NAME_LENGTH:
            return None
        candidates = self._table.find_exact(compute_link_key(entity.text))
        expanded_text = expand_abbreviations(entity.text, abbreviations)
        if expanded_text != entity.text and not any(candidate.is_forced for candidate in candidates):
            candidates = self._table.find_exact(compute_link_key(expanded_text)) or candidates
        if candidates:
            return self._choose_identifier(candidates, entity.label, expanded_text)
        whole_link = self._find_similar(expanded_text, entity.label)
        part_links = [self._find_similar(part, entity.label) for part in split_coordination(expanded_text)]
        if part_links and all(link.score > whole_link.score for link in part_links):
            return "|".join(dict.fromkeys(link.kb_id for link in part_links if link.kb_id))
        return whole_link.kb_id

    def _choose_identifier(self, candidates: Sequence[LinkCandidate], label: str, text: str) -> str:
        """Resolve an ambiguous name. Ties go to the earliest candidate."""
        if len(candidates) == 1:
            return candidates[0].kb_id
        conflicting_labels = self._conflicting_labels.get(label, set())
        text_key = compute_folded_key(text)
        votes: Counter[str] = Counter()
        for candidate in candidates:
            votes[candidate.kb_id] += candidate.mention_count
        return max(
            candidates,
            key=lambda candidate: (
                candidate.is_forced,
                candidate.label not in conflicting_labels,
                votes[candidate.kb_id],
                candidate.label == label,
                self._table.identifier_counts[candidate.kb_id],
                compute_folded_key(candidate.name) == text_key,
                candidate.is_primary_name,
            ),
        ).kb_id

    def _find_similar(self, text: str, label: str) -> _ScoredLink:
        key = compute_link_key(text)
        link = self._similar_links.get((key, label))
        if link is None:
            if len(self._similar_links) >= CACHE_SIZE:
                self._similar_links.clear()
            link = self._similar_links[key, label] = self._search_similar(key, label)
        return link

    def _search_similar(self, key: str, label: str) -> _ScoredLink:
        best_link = _ScoredLink()
        if self._threshold > 1 or (is_abbreviation(key) and " " not in key):
            return best_link
        conflicting_labels = self._conflicting_labels.get(label, set())
        variants = substitute_words(key, self._table.substitutes)
        for query, penalty in [(key, 0.0), *((variant, SUBSTITUTION_PENALTY) for variant in variants)]:
            for name_key, similarity in self._table.find_similar(query, NEIGHBOUR_COUNT):
                score = similarity - penalty
                if score < self._threshold or score <= best_link.score:
                    break
                candidates = [item for item in self._table.find_exact(name_key) if item.label not in conflicting_labels]
                if candidates and not _has_conflicting_number(key, name_key):
                    best_link = _ScoredLink(score, self._choose_identifier(candidates, label, key))
        return best_link
