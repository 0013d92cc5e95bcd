"""Conversion of a sentence and its contexts to subwords and flags."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sidelight.document import Document, Sentence
from sidelight.encoder.alignment import AlignedText, WordAligner
from sidelight.features import flags
from sidelight.features.spans import find_word_range
from sidelight.gazetteer import Gazetteer, GazetteerMatch
from sidelight.retrieval.retriever import Retriever
from sidelight.segmentation import Segmenter

_MAX_CONTEXT_CHARACTERS = 10_000
_MIN_CAPITALIZATION_RATE = 0.65


@dataclass(frozen=True, slots=True)
class SentenceFeatures:
    """A sentence's tagged words with their flags [word, column], its contexts, and its gazetteer matches.

    `restored_text` is `text` with the capitals that the corpus gives its words, or None if no word changes.
    """

    text: AlignedText
    flags: np.ndarray
    contexts: list[AlignedText]
    matches: list[GazetteerMatch]
    restored_text: AlignedText | None = None

    def remove_corpus(self) -> "SentenceFeatures":
        word_flags = self.flags.copy()
        word_flags[:, flags.CORPUS_COLUMN] = 0
        return replace(self, flags=word_flags, contexts=[], restored_text=None)

    def remove_gazetteer(self) -> "SentenceFeatures":
        word_flags = self.flags.copy()
        word_flags[:, flags.NAME_WORD_COLUMN :] = 0
        return replace(self, flags=word_flags, matches=[])


@dataclass
class FeatureBuilder:
    """Applies a model's segmentation, retrieval and gazetteer. `has_*_flags` say which flags it was trained with."""

    segmenter: Segmenter
    aligner: WordAligner
    retriever: Retriever
    gazetteer: Gazetteer
    labels: Sequence[str]
    has_corpus_flags: bool = False
    has_gazetteer_flags: bool = False

    def __post_init__(self) -> None:
        self._flagger = flags.GazetteerFlagger(self.gazetteer, self.labels)

    def prepare_documents(self, documents: Iterable[Document]) -> list[Document]:
        """Return the documents with their sentences and contexts. Entities are not read."""
        segmented = [
            replace(document, sentences=tuple(self.segmenter.split_sentences(document))) for document in documents
        ]
        return self.retriever.attach_contexts(segmented)

    def build_features(self, sentence: Sentence, boundaries: Collection[int] = ()) -> SentenceFeatures:
        """Return the features of `sentence`. No subword crosses an offset in `boundaries`."""
        matches = self.gazetteer.find_matches(sentence.words) if self.gazetteer else []
        match_spans = [
            (sentence.word_spans[match.start][0], sentence.word_spans[match.end - 1][1]) for match in matches
        ]
        rule_spans = [span for match, span in zip(matches, match_spans, strict=True) if match.mode != "evidence"]
        text = self.aligner.align_sentence(sentence, [*boundaries, *(offset for span in rule_spans for offset in span)])
        word_ranges = [find_word_range(text.spans, *span) for span in match_spans]
        matches = [
            replace(match, start=start, end=end)
            for match, (start, end) in zip(matches, word_ranges, strict=True)
            if start < end
        ]
        contexts = [self._align_context(context.text) for context in sentence.contexts if context.text.strip()]
        features = SentenceFeatures(text, self._compute_flags(text.words, matches), contexts, matches)
        return self.restore_case(features) if self.retriever.settings.restore_case else features

    def restore_case(self, features: SentenceFeatures) -> SentenceFeatures:
        """Return `features` with a `restored_text`, if the corpus usually capitalises any of its lower-case words."""
        words, subword_ids = list(features.text.words), list(features.text.subword_ids)
        rates = flags.compute_capitalization_rates(flags.hash_words(words), self.retriever.corpus)
        for index in np.flatnonzero(rates >= _MIN_CAPITALIZATION_RATE).tolist():
            if words[index].isalpha() and words[index].islower():
                words[index] = words[index].capitalize()
                subword_ids[index] = self.aligner.encode_word(words[index]) or subword_ids[index]
        if words == features.text.words:
            return features
        return replace(features, restored_text=AlignedText(words, features.text.spans, subword_ids))

    def _align_context(self, text: str) -> AlignedText:
        text = text.strip()[:_MAX_CONTEXT_CHARACTERS]
        return self.aligner.align_sentence(Sentence(text, tuple(self.segmenter.split_words(text))))

    def _compute_flags(self, words: list[str], matches: list[GazetteerMatch]) -> np.ndarray:
        word_flags = np.zeros((len(words), flags.COLUMN_COUNT), np.int16)
        if self.has_corpus_flags and self.retriever.corpus:
            word_flags[:, flags.CORPUS_COLUMN] = flags.compute_corpus_flags(
                flags.hash_words(words), self.retriever.corpus
            )
        if self.has_gazetteer_flags and self.gazetteer:
            word_flags[:, flags.NAME_WORD_COLUMN] = self._flagger.compute_name_word_flags(flags.hash_words(words))
            for match in matches:
                if match.mode != "blocked":
                    self._flagger.set_match_flags(word_flags, match)
        return word_flags
