"""The coverage of a dataset under the retrieval that training would use."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from sidelight.errors import SidelightError
from sidelight.evaluation.coverage import MentionCoverage, measure_coverage
from sidelight.formats import ReadOptions, read_documents
from sidelight.gazetteer import Gazetteer, read_gazetteer
from sidelight.retrieval.corpus import read_corpus
from sidelight.retrieval.settings import DEFAULT_BM25_SETTINGS
from sidelight.segmentation import fit_segmenter
from sidelight.training.contexts import attach_dataset_contexts, fit_retriever
from sidelight.training.dataset import Dataset

_EXAMPLE_COUNT = 5


def report_coverage(
    dataset_path: Path, corpus_paths: Sequence[Path], gazetteer_paths: Sequence[Path], options: ReadOptions
) -> dict[str, Any]:
    """Return shares from 0 to 1 and examples. Retrieval is cross-fitted, so no sentence is helped by its own labels."""
    if not corpus_paths and not gazetteer_paths:
        raise SidelightError("There is nothing to compare the entities with. Add --corpus FILE or --gazetteer FILE.")
    documents = list(read_documents(dataset_path, options))
    if not any(document.entities for document in documents):
        raise SidelightError(f"{dataset_path} has no entities. Give an annotated file.")
    file_options = ReadOptions(encoding=options.encoding)
    gazetteer = read_gazetteer(gazetteer_paths, file_options) if gazetteer_paths else Gazetteer()
    corpus = read_corpus(corpus_paths, file_options)
    segmenter = fit_segmenter(documents)
    documents = [replace(item, sentences=tuple(segmenter.split_annotated_sentences(item))) for item in documents]
    retrievers = fit_retriever(documents, DEFAULT_BM25_SETTINGS, corpus)
    documents = attach_dataset_contexts(Dataset(documents, [], segmenter), *retrievers).train
    return _summarize_mentions(measure_coverage(documents, corpus, gazetteer), bool(corpus), bool(gazetteer))


def _summarize_mentions(mentions: list[MentionCoverage], has_corpus: bool, has_gazetteer: bool) -> dict[str, Any]:
    report: dict[str, Any] = {"entities": len(mentions)}
    if has_corpus:
        word_count = sum(mention.word_count for mention in mentions)
        report["in_corpus"] = fmean(mention.is_in_corpus for mention in mentions)
        report["in_contexts"] = fmean(mention.context is not None for mention in mentions)
        report["words_in_contexts"] = sum(mention.context_word_count for mention in mentions) / max(1, word_count)
    if has_gazetteer:
        report["in_gazetteer"] = fmean(mention.is_in_gazetteer for mention in mentions)
    missing_texts = [mention.text for mention in mentions if not (mention.is_in_corpus or mention.is_in_gazetteer)]
    if has_corpus and has_gazetteer:
        report["in_either"] = 1 - len(missing_texts) / len(mentions)
    examples = {
        mention.text: {"entity": mention.text, "label": mention.label, **asdict(mention.context)}
        for mention in mentions
        if mention.context
    }
    report["retrieved_examples"] = list(examples.values())[:: max(1, len(examples) // _EXAMPLE_COUNT)][:_EXAMPLE_COUNT]
    report["missing_examples"] = [
        {"entity": text, "count": count} for text, count in Counter(missing_texts).most_common(_EXAMPLE_COUNT)
    ]
    return report
