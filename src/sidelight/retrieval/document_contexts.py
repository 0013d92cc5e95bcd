"""Contexts from a sentence's own document: other mentions of its likely entities, and its neighbours."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from sidelight.retrieval.bm25 import TextTerms
from sidelight.retrieval.corpus import Corpus
from sidelight.retrieval.entity_prior import EntityPrior
from sidelight.retrieval.entity_search import cut_window
from sidelight.retrieval.hashing import hash_duplicate_key
from sidelight.retrieval.settings import RetrievalSettings

_MAX_MENTIONS_PER_WORD = 3


def find_document_contexts(
    texts: Sequence[str], prior: EntityPrior, corpus: Corpus, settings: RetrievalSettings
) -> list[list[str]]:
    """Return the contexts of each sentence of one document. A word's first mentions are used, as they define it."""
    if len(texts) < 2:
        return [[] for _ in texts]
    sentences = [TextTerms.from_text(text) for text in texts]
    keys = [hash_duplicate_key(text) for text in texts]
    mentions: defaultdict[int, dict[int, tuple[TextTerms, int]]] = defaultdict(dict)
    for sentence, key in zip(sentences, keys, strict=True):
        for word_index, value in enumerate(sentence.hashes.tolist()):
            if len(mentions[value]) < _MAX_MENTIONS_PER_WORD:
                mentions[value].setdefault(key, (sentence, word_index))
    results = []
    for index, probabilities in enumerate(prior.predict_probabilities(sentences, corpus)):
        contexts: list[str] = []
        covered_hashes: set[int] = set()
        order = np.argsort(-probabilities, kind="stable")
        for value in sentences[index].hashes[order[probabilities[order] >= settings.min_entity_probability]].tolist():
            mention = next((mention for key, mention in mentions[value].items() if key != keys[index]), None)
            if mention and value not in covered_hashes and len(contexts) < settings.document_mentions:
                window = cut_window(*mention, settings.window_words)
                contexts.append(window.text)
                covered_hashes.update(window.hashes.tolist())
        for neighbor_index in (index - 1, index + 1) if settings.neighbor_words else ():
            if 0 <= neighbor_index < len(texts) and keys[neighbor_index] != keys[index]:
                neighbor = sentences[neighbor_index]
                center = len(neighbor.spans) if neighbor_index < index else 0
                contexts.append(cut_window(neighbor, center, settings.neighbor_words).text)
        results.append(contexts)
    return results
