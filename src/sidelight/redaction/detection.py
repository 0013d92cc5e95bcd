"""Detection of mentions by a threshold on each word's marginal probability."""

from collections.abc import Collection, Iterator, Sequence
from itertools import batched
from typing import TYPE_CHECKING

import numpy as np

from sidelight.document import Document
from sidelight.features.builder import SentenceFeatures
from sidelight.inference.decoding import find_best_spans
from sidelight.network.lattice import Posterior
from sidelight.network.tag_set import WordSpan
from sidelight.redaction.mentions import Mention

if TYPE_CHECKING:
    from sidelight.inference import Tagger

_CHUNK_SENTENCES = 1024
_EXCLUDED_TAG_SCORE = -1e6
_NAME_WORD_PROBABILITY = 0.5


def detect_mentions(
    tagger: "Tagger", documents: Sequence[Document], labels: Collection[str], threshold: float
) -> list[list[Mention]]:
    """Return the mentions of each document. Those of forced gazetteer names may overlap the others."""
    builder = tagger.model.feature_builder
    mentions: list[list[Mention]] = [[] for _ in documents]
    sentences = (
        (index, builder.build_features(sentence))
        for index, document in enumerate(builder.prepare_documents(documents))
        for sentence in document.sentences
    )
    for group in batched((item for item in sentences if item[1].text.words), _CHUNK_SENTENCES):
        results = _decode_sentences(tagger, [features for _, features in group], labels, threshold)
        for (index, features), (spans, probabilities) in zip(group, results, strict=True):
            mentions[index] += [
                _build_mention(documents[index].text, features, span, probabilities)
                for span in _apply_gazetteer_rules(spans, features, labels)
            ]
    return mentions


def _decode_sentences(
    tagger: "Tagger", sentences: Sequence[SentenceFeatures], labels: Collection[str], threshold: float
) -> Iterator[tuple[list[WordSpan], np.ndarray]]:
    """Yield each sentence's spans and word probabilities.

    The marginals select the words. The best path on which exactly those words are entities then groups and labels them.
    """
    crf = tagger.model.network.crf
    lengths = [len(sentence.text.words) for sentence in sentences]
    emissions = tagger.compute_emissions(sentences)
    is_selected_tag = np.isin(crf.tag_set.tag_labels, list(labels))
    probabilities = Posterior(emissions, crf.get_legal_transitions(), lengths).marginals @ is_selected_tag
    is_removed = (probabilities >= threshold) & is_selected_tag.any()
    is_allowed = np.where(is_removed[:, None], is_selected_tag, crf.tag_set.is_outside)
    span_lists = find_best_spans(np.where(is_allowed, emissions, _EXCLUDED_TAG_SCORE), lengths, crf)
    return zip(span_lists, np.split(probabilities, np.cumsum(lengths)[:-1]), strict=True)


def _apply_gazetteer_rules(
    spans: list[WordSpan], sentence: SentenceFeatures, labels: Collection[str]
) -> Iterator[WordSpan]:
    """Add the forced names and drop the blocked ones. Unlike in tagging, a forced name displaces no other span."""
    is_blocked = np.zeros(len(sentence.text.words), bool)
    span_labels = {index: span.label for span in spans for index in range(span.start, span.end)}
    for match in sentence.matches:
        if match.mode == "blocked":
            is_blocked[match.start : match.end] = True
        elif match.mode == "forced":
            candidates = match.labels or [span_labels.get(match.start), *labels]
            if label := next((item for item in candidates if item in labels), None):
                yield WordSpan(match.start, match.end, label)
    yield from (span for span in spans if not is_blocked[span.start : span.end].all())


def _build_mention(text: str, sentence: SentenceFeatures, span: WordSpan, probabilities: np.ndarray) -> Mention:
    word_spans = sentence.text.spans[span.start : span.end]
    is_probable = probabilities[span.start : span.end] >= _NAME_WORD_PROBABILITY
    name_spans = [word_spans[index] for index in np.flatnonzero(is_probable)] or word_spans
    return Mention(word_spans[0][0], word_spans[-1][1], span.label, text[name_spans[0][0] : name_spans[-1][1]])
