"""Conversion of tag scores to entities, with the gazetteer's evidence and rules."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from sidelight.features.builder import SentenceFeatures
from sidelight.gazetteer import GazetteerMatch
from sidelight.network.crf import ConditionalRandomField
from sidelight.network.lattice import Posterior, find_best_tags
from sidelight.network.tag_set import TagSet, WordSpan

ScoredSpan = tuple[WordSpan, float]

# Log-odds that a match adds to each of its words. A single lower-case word is the most likely to be an ordinary word.
NAME_BONUS, ORDINARY_WORD_BONUS = 6.0, 2.0
OTHER_LABEL_PENALTY = 4.0


def add_match_evidence(emissions: np.ndarray, words: Sequence[str], match: GazetteerMatch, tag_set: TagSet) -> None:
    """Raise, in one sentence's `emissions`, the scores of the tags that make `match` an entity."""
    rows, word_count = np.arange(match.start, match.end), match.end - match.start
    is_ordinary = word_count == 1 and words[match.start].islower()
    labels = [label for label in match.labels if label in tag_set.labels] or tag_set.labels
    emissions[match.start : match.end, ~tag_set.is_outside] -= OTHER_LABEL_PENALTY
    for label in labels:
        tags = tag_set.get_entity_tags(label, word_count)
        emissions[rows, tags] += OTHER_LABEL_PENALTY + (ORDINARY_WORD_BONUS if is_ordinary else NAME_BONUS)


def find_best_spans(emissions: np.ndarray, lengths: Sequence[int], crf: ConditionalRandomField) -> list[list[WordSpan]]:
    """Return the entities of each sentence's best path."""
    tags = find_best_tags(emissions, crf.get_legal_transitions(), lengths)
    return [crf.tag_set.decode_spans(tags[start:end]) for start, end in pairwise([0, *accumulate(lengths)])]


def decode_sentences(
    emissions: np.ndarray, sentences: Sequence[SentenceFeatures], crf: ConditionalRandomField
) -> list[list[ScoredSpan]]:
    """Return each sentence's entities with their marginal probabilities, after forced and blocked names."""
    lengths = [len(sentence.text.words) for sentence in sentences]
    transitions, tag_set = crf.get_legal_transitions(), crf.tag_set
    tags = find_best_tags(emissions, transitions, lengths)
    posterior = Posterior(emissions, transitions, lengths)
    results = []
    for sentence, (first, end) in zip(sentences, pairwise([0, *accumulate(lengths)]), strict=True):
        sentence_tags = tags[first:end]
        spans = [
            (
                span,
                posterior.compute_span_probability(
                    first + span.start, sentence_tags[span.start : span.end], tag_set.continues
                ),
            )
            for span in tag_set.decode_spans(sentence_tags)
        ]
        results.append(_apply_rules(spans, sentence.matches, posterior.marginals[first:end], tag_set))
    return results


def _apply_rules(
    spans: list[ScoredSpan], matches: Sequence[GazetteerMatch], marginals: np.ndarray, tag_set: TagSet
) -> list[ScoredSpan]:
    if all(match.mode == "evidence" for match in matches):
        return spans
    is_forced, is_blocked = np.zeros((2, len(marginals)), bool)
    forced_spans = []
    for match in matches:
        if match.mode == "blocked":
            is_blocked[match.start : match.end] = True
        elif match.mode == "forced":
            is_forced[match.start : match.end] = True
            tag_masses = marginals[match.start : match.end].sum(axis=0)
            label = max(match.labels or tag_set.labels, key=lambda name: tag_masses[tag_set.tag_labels == name].sum())
            forced_spans.append((WordSpan(match.start, match.end, label), 1.0))
    kept_spans = [
        (span, score)
        for span, score in spans
        if not (is_forced[span.start : span.end].any() or is_blocked[span.start : span.end].all())
    ]
    return sorted(kept_spans + forced_spans)
