"""Word weights: a model's expected errors or, without a model, the likelihood that a word belongs to a name."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, batched, islice, pairwise

import numpy as np

from sidelight.chunking import split_into_chunks
from sidelight.document import Document
from sidelight.gazetteer import Gazetteer
from sidelight.inference.tagger import Tagger
from sidelight.network.lattice import Posterior
from sidelight.progress import track_progress
from sidelight.training.sampling.selection import ScoredWords

# A network that is fine-tuned on few sentences is overconfident, so its scores are divided by this.
TEMPERATURE = 2.0
ENTITY_WEIGHT = 0.1
_NAME_WEIGHT, _CAPITALISED_WEIGHT, _WORD_WEIGHT = 1.0, 0.2, 0.1
_CHUNK_CHARACTERS = 64_000
_BATCH_SENTENCES = 1024


def score_with_tagger(documents: Sequence[Document], tagger: Tagger) -> list[ScoredWords]:
    scored = []
    with track_progress("Scoring candidates", len(documents)) as advance_progress:
        for chunk in split_into_chunks(documents, lambda document: len(document.text), _CHUNK_CHARACTERS):
            sentences = _score_sentences(tagger.model.feature_builder.prepare_documents(chunk), tagger)
            scored += [_join_sentences(list(islice(sentences, len(document.sentences)))) for document in chunk]
            advance_progress(len(chunk))
    return scored


def _score_sentences(documents: Sequence[Document], tagger: Tagger) -> Iterator[ScoredWords]:
    model = tagger.model
    transitions = model.network.crf.get_legal_transitions() / TEMPERATURE
    features = (model.feature_builder.build_features(item) for document in documents for item in document.sentences)
    for batch in batched(features, _BATCH_SENTENCES):
        weights = np.zeros(0)
        if sentences := [sentence for sentence in batch if sentence.text.words]:
            lengths = [len(sentence.text.words) for sentence in sentences]
            posterior = Posterior(tagger.compute_emissions(sentences) / TEMPERATURE, transitions, lengths)
            weights = compute_expected_errors(posterior.marginals, model.tag_set.is_outside)
        offsets = [0, *accumulate(len(sentence.text.words) for sentence in batch)]
        for sentence, (start, end) in zip(batch, pairwise(offsets), strict=True):
            yield ScoredWords(sentence.text.words, weights[start:end])


def compute_expected_errors(marginals: np.ndarray, is_outside: np.ndarray) -> np.ndarray:
    """Return [word]: the probability that the likeliest tag is wrong, plus an error rate for confident entities."""
    return 1 - marginals.max(axis=1) + ENTITY_WEIGHT * marginals[:, ~is_outside].sum(axis=1)


def score_with_gazetteer(documents: Sequence[Document], gazetteer: Gazetteer) -> list[ScoredWords]:
    """With an empty `gazetteer`, weights depend on letter case alone, and the selection on diversity."""
    return [
        _join_sentences([_score_words(sentence.words, gazetteer) for sentence in document.sentences])
        for document in documents
    ]


def _score_words(words: list[str], gazetteer: Gazetteer) -> ScoredWords:
    weights = np.array([_WORD_WEIGHT * any(map(str.isalpha, word)) for word in words])
    capitalised_indices = [index for index, word in enumerate(words) if index and word[0].isupper()]
    if len(capitalised_indices) < sum(map(str.islower, words)):  # In a title, capitals do not mark names.
        weights[capitalised_indices] = _CAPITALISED_WEIGHT
    for match in gazetteer.find_matches(words) if gazetteer else ():
        if match.mode != "blocked":
            weights[match.start : match.end] = _NAME_WEIGHT
    return ScoredWords(words, weights)


def _join_sentences(sentences: Sequence[ScoredWords]) -> ScoredWords:
    words = [word for sentence in sentences for word in sentence.words]
    return ScoredWords(words, np.concatenate([sentence.weights for sentence in sentences]))
