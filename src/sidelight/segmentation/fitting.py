"""Choose the settings under which raw text is segmented as the training data was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sidelight.document import Document
from sidelight.segmentation.segmenter import Segmenter
from sidelight.segmentation.token_statistics import infer_settings

MAX_SAMPLE_LENGTH = 1_000_000
MIN_ALIGNMENT_GAIN = 0.002


def fit_segmenter(documents: Sequence[Document]) -> Segmenter:
    """Infer settings from the tokenised documents or, if there are none, from the gold spans' boundaries."""
    tokenised_documents = _sample_documents([document for document in documents if document.is_tokenised])
    sentences = [sentence for document in tokenised_documents for sentence in document.sentences]
    if sentences:
        return infer_settings(sentences)
    return _fit_to_entities(_sample_documents([document for document in documents if document.entities]))


def _sample_documents(documents: Sequence[Document]) -> Sequence[Document]:
    """Return evenly spaced documents, of about MAX_SAMPLE_LENGTH characters at most."""
    return documents[:: 1 + sum(len(document.text) for document in documents) // MAX_SAMPLE_LENGTH]


def _fit_to_entities(documents: Sequence[Document]) -> Segmenter:
    """Greedily accept each finer rule that aligns more than MIN_ALIGNMENT_GAIN of the entities with words."""
    min_gain = MIN_ALIGNMENT_GAIN * sum(len(document.entities) for document in documents)
    segmenter = Segmenter()
    while documents := [document for document in documents if _count_misaligned(segmenter, [document])]:
        candidate = min(_generate_refinements(segmenter), key=lambda option: _count_misaligned(option, documents))
        if _count_misaligned(segmenter, documents) - _count_misaligned(candidate, documents) <= min_gain:
            break
        segmenter = candidate
    return segmenter


def _generate_refinements(segmenter: Segmenter) -> Iterator[Segmenter]:
    for joiner in segmenter.letter_joiners:
        yield replace(segmenter, letter_joiners=segmenter.letter_joiners.replace(joiner, ""))
    for joiner in segmenter.digit_joiners:
        yield replace(segmenter, digit_joiners=segmenter.digit_joiners.replace(joiner, ""))
    yield replace(segmenter, keep_abbreviations=False)
    yield replace(segmenter, keep_urls=False)
    yield replace(segmenter, keep_mentions=False)
    yield replace(segmenter, keep_punctuation_runs=False)


def _count_misaligned(segmenter: Segmenter, documents: Sequence[Document]) -> int:
    """Count the entities that start or end inside a word."""
    count = 0
    for document in documents:
        boundaries = {offset for span in segmenter.split_words(document.text) for offset in span}
        count += sum(entity.start not in boundaries or entity.end not in boundaries for entity in document.entities)
    return count
