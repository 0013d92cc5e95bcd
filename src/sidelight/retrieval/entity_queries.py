"""The weighted terms with which the default method looks up sentences."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from sidelight.retrieval.bm25 import TextTerms
from sidelight.retrieval.candidates import MAX_QUERY_TERMS
from sidelight.retrieval.corpus import Corpus, count_postings
from sidelight.retrieval.hashing import hash_bigrams, hash_duplicate_key
from sidelight.retrieval.query import WeightedQuery, compute_idf

# The other words of a sentence break ties in favour of passages on the same subject.
_BACKGROUND_PROBABILITY = 0.04
_MAX_BACKGROUND_SHARE = 0.02


def _list_terms(
    sentences: Sequence[TextTerms], word_probabilities: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sentence index, the hash and the probability of all unigrams, followed by all bigrams."""
    owners = np.repeat(np.arange(len(sentences)), [len(sentence.spans) for sentence in sentences])
    hashes = np.concatenate([sentence.hashes for sentence in sentences])
    probabilities = np.concatenate(word_probabilities)
    is_bigram = owners[:-1] == owners[1:]
    return (
        np.concatenate([owners, owners[1:][is_bigram]]),
        np.concatenate([hashes, hash_bigrams(hashes)[is_bigram]]),
        np.concatenate([probabilities, np.sqrt(probabilities[:-1] * probabilities[1:])[is_bigram]]),
    )


def build_entity_queries(
    sentences: Sequence[TextTerms], word_probabilities: Sequence[np.ndarray], corpus: Corpus, min_probability: float
) -> Iterator[tuple[np.ndarray, WeightedQuery]]:
    """Yield the hashes of each sentence's distinct terms that the corpus holds, heaviest first, and their query.

    A term's weight is its idf times its entity probability. Terms that reach `min_probability` are required.
    """
    owners, hashes, probabilities = _list_terms(sentences, word_probabilities)
    ranges = corpus.find_posting_ranges(hashes)
    counts = count_postings(ranges)
    is_target = probabilities >= min_probability
    is_unigram = np.arange(len(hashes)) < sum(map(len, word_probabilities))
    is_background = is_unigram & (counts <= _MAX_BACKGROUND_SHARE * len(corpus))
    weights = compute_idf(counts, len(corpus)) * np.where(is_target, probabilities, _BACKGROUND_PROBABILITY)
    rows = np.flatnonzero((counts > 0) & (is_target | is_background))
    rows = rows[np.lexsort([-weights[rows], owners[rows]])]
    rows = rows[np.sort(np.unique(owners[rows] << 32 | hashes[rows], return_index=True)[1])]
    hashes, ranges, weights, is_target = hashes[rows], ranges[rows], weights[rows], is_target[rows]
    bounds = owners[rows].searchsorted(np.arange(len(sentences) + 1)).tolist()
    # The window is cut to a fixed length, so a passage gains nothing by being shorter than the mean.
    mean_word_count = min_word_count = corpus.mean_word_count
    for sentence, (start, end) in zip(sentences, pairwise(bounds), strict=True):
        terms = slice(start, min(end, start + MAX_QUERY_TERMS))
        key = np.uint64(hash_duplicate_key(sentence.text))
        query = WeightedQuery(
            ranges[terms], weights[terms], is_target[terms], key, mean_word_count, min_word_count, covers_each_term=True
        )
        yield hashes[terms], query
