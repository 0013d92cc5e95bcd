"""The text that is already labelled, which a sample neither repeats nor resembles."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from sidelight.document import Document
from sidelight.inference.training_record import TrainingRecord
from sidelight.retrieval.hashing import hash_duplicate_key
from sidelight.segmentation import Segmenter
from sidelight.training.sampling.selection import normalize_words


class LabelledText:
    """Duplicate keys of `documents` and of a model's training sentences.

    Attributes:
        keys: The keys of each document and each of its sentences, as given and as `segmenter` splits raw text.
        word_counts: The number of labelled sentences that contain each normalised word.
    """

    def __init__(self, documents: Iterable[Document], segmenter: Segmenter, record: TrainingRecord | None) -> None:
        self.keys: set[int] = set()
        self.word_counts: Counter[str] = Counter()
        self._record = record
        for document in documents:
            sentences = segmenter.split_sentences(replace(document, sentences=()))
            texts = [document.text, *(sentence.text for sentence in (*document.sentences, *sentences))]
            self.keys.update(map(hash_duplicate_key, texts))
            for sentence in document.sentences or sentences:
                self.word_counts.update(set(normalize_words(sentence.words)))

    def contains_text(self, text: str) -> bool:
        if self.keys and hash_duplicate_key(text) in self.keys:
            return True
        return self._record is not None and self._record.contains_sentence(text)
