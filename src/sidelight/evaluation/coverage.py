"""How many of a dataset's entities a corpus and a gazetteer hold, and how many reach the contexts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sidelight.document import Context, Document
from sidelight.features.spans import iterate_labelled_sentences
from sidelight.gazetteer import Gazetteer
from sidelight.retrieval.bm25 import TextTerms
from sidelight.retrieval.corpus import Corpus
from sidelight.retrieval.hashing import hash_bigrams, hash_duplicate_key

_MAX_CHECKED_PASSAGES = 200


@dataclass(frozen=True)
class MentionCoverage:
    """Where one gold mention occurs, ignoring letter case and punctuation. `context` is the first that holds it."""

    text: str
    label: str
    is_in_corpus: bool
    is_in_gazetteer: bool
    context: Context | None
    word_count: int
    context_word_count: int


def _contains_sequence(text: str, hashes: np.ndarray) -> bool:
    values, expected = TextTerms.from_text(text).hashes.tolist(), hashes.tolist()
    return bool(expected) and any(values[start : start + len(expected)] == expected for start in range(len(values)))


def _is_in_corpus(corpus: Corpus, hashes: np.ndarray, sentence_key: int) -> bool:
    """Return whether a passage other than a duplicate of the mention's own sentence holds the words `hashes`."""
    terms = hash_bigrams(hashes) if len(hashes) > 1 else hashes
    for shard in corpus.shards if len(terms) else ():
        postings = [
            shard.arrays["postings"][start:end] for start, end in zip(*shard.find_posting_ranges(terms), strict=True)
        ]
        indices = min(postings, key=len)
        for other in postings:
            indices = indices[np.isin(indices, other, assume_unique=True)]
        indices = indices[shard.arrays["duplicate_keys"][indices] != np.uint64(sentence_key)]
        if any(_contains_sequence(shard.get_text(index), hashes) for index in indices[:_MAX_CHECKED_PASSAGES].tolist()):
            return True
    return False


def measure_coverage(documents: Sequence[Document], corpus: Corpus, gazetteer: Gazetteer) -> list[MentionCoverage]:
    """Return the coverage of each entity of `documents`, whose sentences hold their retrieved contexts."""
    mentions = []
    for document in documents:
        for sentence, entities in iterate_labelled_sentences(document):
            context_hashes = {
                value for context in sentence.contexts for value in TextTerms.from_text(context.text).hashes.tolist()
            }
            for entity in entities:
                hashes = TextTerms.from_text(entity.text).hashes
                mentions.append(
                    MentionCoverage(
                        entity.text,
                        entity.label,
                        _is_in_corpus(corpus, hashes, hash_duplicate_key(sentence.text)),
                        any(entry.mode != "blocked" for entry in gazetteer.find_entries(entity.text)),
                        next(
                            (context for context in sentence.contexts if _contains_sequence(context.text, hashes)), None
                        ),
                        len(hashes),
                        sum(value in context_hashes for value in hashes.tolist()),
                    )
                )
    return mentions
