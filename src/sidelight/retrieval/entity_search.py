"""The default method: short windows of passages that together cover the likely entities of a sentence."""

from collections.abc import Sequence
from itertools import batched
from operator import add

import numpy as np

from sidelight.retrieval.bm25 import TextTerms
from sidelight.retrieval.candidates import find_candidates
from sidelight.retrieval.corpus import Corpus, Hit
from sidelight.retrieval.entity_prior import EntityPrior
from sidelight.retrieval.entity_queries import build_entity_queries
from sidelight.retrieval.query import WeightedQuery
from sidelight.retrieval.searcher import Searcher
from sidelight.retrieval.settings import RetrievalSettings

COVERED_TERM_DECAY = 0.4
_NEAR_DUPLICATE_OVERLAP = 0.7
_MAX_REJECTED_COUNT = 8
_CHUNK_QUERIES = 1024


def _is_near_duplicate(words: set[int], others: list[set[int]]) -> bool:
    """Return whether the Dice coefficient of the non-empty set `words` with any of `others` reaches the limit."""
    return any(2 * len(words & other) / (len(words) + len(other)) >= _NEAR_DUPLICATE_OVERLAP for other in others)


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
    totals = list(map(add, weights, [0.0, *weights[len(passage.spans) :]]))
    return totals.index(best) if (best := max(totals)) > 0 else None


class EntitySearcher(Searcher):
    """Passages are selected greedily by uncovered weight. `is_exhaustive` reads every posting for the first hit."""

    def __init__(
        self, corpus: Corpus, prior: EntityPrior, settings: RetrievalSettings, is_exhaustive: bool = False
    ) -> None:
        self._corpus, self._prior, self._settings, self._is_exhaustive = corpus, prior, settings, is_exhaustive

    def find_hits(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        return [hits for chunk in batched(texts, _CHUNK_QUERIES) for hits in self._search_chunk(chunk, top_k)]

    def _search_chunk(self, texts: Sequence[str], top_k: int) -> list[list[Hit]]:
        sentences = [TextTerms.from_text(text) for text in texts]
        probabilities = self._prior.predict_probabilities(sentences, self._corpus)
        queries = build_entity_queries(sentences, probabilities, self._corpus, self._settings.min_entity_probability)
        return [self._select_hits(sentence, *query, top_k) for sentence, query in zip(sentences, queries, strict=True)]

    def _select_hits(self, sentence: TextTerms, hashes: np.ndarray, query: WeightedQuery, top_k: int) -> list[Hit]:
        candidates = find_candidates(self._corpus, query, top_k, self._is_exhaustive)
        factors = candidates.holds_term * candidates.length_factors[:, None]
        weights, term_rows = query.weights.copy(), {value: row for row, value in enumerate(hashes.tolist())}
        sentence_words = set(sentence.hashes.tolist())
        hits: list[Hit] = []
        window_word_sets: list[set[int]] = []
        for _ in range(min(len(factors), top_k + _MAX_REJECTED_COUNT)):
            scores = factors @ weights
            row = scores.argmax()
            factors[row] = 0
            shard, index = self._corpus.locate_passage(int(candidates.indices[row]))
            passage = TextTerms.from_text(shard.get_text(index))
            center = _find_best_word(passage, dict(zip(term_rows, (weights * query.is_required).tolist(), strict=True)))
            if center is None or _is_near_duplicate(set(passage.hashes.tolist()), [sentence_words]):
                continue
            window = cut_window(passage, center, self._settings.window_words)
            if _is_near_duplicate(window_words := set(window.hashes.tolist()), window_word_sets):
                continue
            window_word_sets.append(window_words)
            hits.append(Hit(window.text, *shard.get_origin(index), float(scores[row])))
            if len(hits) == top_k:
                break
            for value in term_rows.keys() & window.get_ngram_hashes().tolist():
                weights[term_rows[value]] *= COVERED_TERM_DECAY
        return hits
