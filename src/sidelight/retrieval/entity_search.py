"""The default method: short windows of passages that together cover the likely entities of a sentence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sidelight.retrieval.bm25 import MAX_QUERY_TERMS, TextTerms, compute_idf, compute_length_factors, find_candidates
from sidelight.retrieval.corpus import Corpus, Hit
from sidelight.retrieval.entity_prior import EntityPrior
from sidelight.retrieval.hashing import hash_duplicate_key
from sidelight.retrieval.searcher import Searcher
from sidelight.retrieval.settings import RetrievalSettings

COVERED_TERM_DECAY = 0.4
# The other words of a sentence break ties in favour of passages on the same subject.
_BACKGROUND_PROBABILITY = 0.04
_MAX_BACKGROUND_SHARE = 0.02
_NEAR_DUPLICATE_OVERLAP = 0.7
_MAX_REJECTED_COUNT = 8


def compute_overlap(first: np.ndarray, second: np.ndarray) -> float:
    """Return the Dice coefficient of two arrays of word hashes, as sets."""
    first_set, second_set = set(first.tolist()), set(second.tolist())
    return 2 * len(first_set & second_set) / max(1, len(first_set) + len(second_set))


def cut_window(passage: TextTerms, center: int, word_count: int) -> TextTerms:
    """Return `word_count` words around the word at `center`, with the punctuation that touches them."""
    first = max(0, min(center - word_count // 2, len(passage.spans) - word_count))
    end = min(first + word_count, len(passage.spans))
    start_offset = passage.spans[first][0] if first else 0
    end_offset = passage.spans[end][0] if end < len(passage.spans) else len(passage.text)
    return TextTerms(passage.text[start_offset:end_offset].strip(), passage.spans[first:end], passage.hashes[first:end])


def _find_best_word(passage: TextTerms, term_weights: dict[int, float]) -> int | None:
    """Return the index of the word whose unigram and bigram weigh most, or None after a hash collision."""
    weights = [term_weights.get(value, 0.0) for value in passage.get_ngram_hashes().tolist()]
    word_count = len(passage.spans)
    totals = [
        unigram + bigram for unigram, bigram in zip(weights[:word_count], [0.0, *weights[word_count:]], strict=True)
    ]
    return totals.index(best) if (best := max(totals)) > 0 else None


class EntitySearcher(Searcher):
    """A term's weight is its idf times its entity probability. Passages are selected greedily by uncovered weight."""

    def __init__(self, corpus: Corpus, prior: EntityPrior, settings: RetrievalSettings) -> None:
        self._corpus, self._prior, self._settings = corpus, prior, settings
        self._mean_word_count = float(corpus.word_counts.mean())

    def find_hits(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        queries = [TextTerms.from_text(text) for text in texts]
        probabilities = self._prior.predict_probabilities(queries, self._corpus)
        return [self._search_query(*pair, top_k) for pair in zip(queries, probabilities, strict=True)]

    def _weigh_terms(
        self, query: TextTerms, word_probabilities: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the distinct terms that the corpus holds, their weights, and whether each is a likely entity."""
        hashes = query.get_ngram_hashes()
        probabilities = np.concatenate([word_probabilities, np.sqrt(word_probabilities[:-1] * word_probabilities[1:])])
        is_target = probabilities >= self._settings.min_entity_probability
        counts = self._corpus.count_passages(hashes)
        is_background = (np.arange(len(hashes)) < len(query.spans)) & (
            counts <= _MAX_BACKGROUND_SHARE * len(self._corpus)
        )
        weights = compute_idf(counts, len(self._corpus)) * np.where(is_target, probabilities, _BACKGROUND_PROBABILITY)
        rows = np.flatnonzero((counts > 0) & (is_target | is_background))
        rows = rows[np.argsort(-weights[rows], kind="stable")]
        rows = rows[np.sort(np.unique(hashes[rows], return_index=True)[1])[:MAX_QUERY_TERMS]]
        return hashes[rows], weights[rows], is_target[rows]

    def _search_query(self, query: TextTerms, word_probabilities: np.ndarray, top_k: int) -> list[Hit]:
        if word_probabilities.max(initial=0) < self._settings.min_entity_probability:
            return []
        corpus = self._corpus
        hashes, weights, is_target = self._weigh_terms(query, word_probabilities)
        indices, matrix = find_candidates(corpus, hashes, is_target)
        is_eligible = matrix[:, is_target].any(axis=1) & (
            corpus.duplicate_keys[indices] != np.uint64(hash_duplicate_key(query.text))
        )
        indices = indices[is_eligible]
        # The window is cut to a fixed length, so a passage gains nothing by being shorter than the mean.
        word_counts = np.maximum(corpus.word_counts[indices], self._mean_word_count)
        factors = matrix[is_eligible] * compute_length_factors(word_counts, self._mean_word_count)[:, None]
        hits: list[Hit] = []
        windows: list[TextTerms] = []
        for _ in range(min(len(indices), top_k + _MAX_REJECTED_COUNT)):
            scores = factors @ weights
            row = int(scores.argmax())
            factors[row] = 0
            hit = corpus.get_hit(int(indices[row]), float(scores[row]))
            passage = TextTerms.from_text(hit.text)
            center = _find_best_word(passage, dict(zip(hashes.tolist(), (weights * is_target).tolist(), strict=True)))
            if center is None or compute_overlap(passage.hashes, query.hashes) >= _NEAR_DUPLICATE_OVERLAP:
                continue
            window = cut_window(passage, center, self._settings.window_words)
            if any(compute_overlap(window.hashes, other.hashes) >= _NEAR_DUPLICATE_OVERLAP for other in windows):
                continue
            windows.append(window)
            hits.append(replace(hit, text=window.text))
            if len(hits) == top_k:
                break
            weights[(hashes[:, None] == window.get_ngram_hashes()).any(axis=1)] *= COVERED_TERM_DECAY
        return hits
