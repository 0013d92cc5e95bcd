"""Samples of raw text. Each round gets other documents, so that no cache can help."""

import random
from dataclasses import dataclass
from pathlib import Path

import sidelight
from sidelight.chunking import split_into_chunks
from sidelight.inference.model import Model

CHARACTERS_PER_SUBWORD = 4
WORKLOAD_FILES = {
    "news": "conllpp/conllpp_test.txt",
    "tweets": "wnut17/emerging.test.annotated",
    "abstracts": "ncbi-pubtator/NCBItestset_corpus.txt",
    "long": "conllpp/conllpp_dev.txt",
}


@dataclass(frozen=True)
class Sample:
    """Documents for Sidelight, which also has to segment them, and their sentences for the peers."""

    texts: list[str]
    sentences: list[str]
    words: list[list[str]]
    subword_counts: list[int]

    def select_sentences(self, step: int) -> "Sample":
        return Sample(self.sentences[::step], self.sentences[::step], self.words[::step], self.subword_counts[::step])

    def create_request(self, is_separate: bool = False) -> dict:
        return {"texts": self.texts, "sentences": self.sentences, "words": self.words, "is_separate": is_separate}


def read_text_groups(data_directory: Path, workload: str, subword_count: int) -> list[list[str]]:
    """Return groups of about `subword_count` subwords. A text of `news` is a sentence, and `long` has one text."""
    documents = list(sidelight.read_documents(data_directory / WORKLOAD_FILES[workload]))
    units = [sentence for document in documents for sentence in document.sentences] if workload == "news" else documents
    texts = list(dict.fromkeys(unit.text for unit in units))
    random.Random(0).shuffle(texts)
    groups = split_into_chunks(texts, len, subword_count * CHARACTERS_PER_SUBWORD)
    return [["\n\n".join(group)] if workload == "long" else group for group in groups]


def create_sample(texts: list[str], model: Model) -> Sample:
    aligner = model.feature_builder.aligner
    special_count = len(aligner.tokenizer.prefix_ids) + len(aligner.tokenizer.suffix_ids)
    sentences = [sentence for text in texts for sentence in model.segmenter.split_sentences(sidelight.Document(text))]
    counts = [special_count + sum(map(len, aligner.align_sentence(sentence).subword_ids)) for sentence in sentences]
    return Sample(texts, [item.text for item in sentences], [list(item.words) for item in sentences], counts)
