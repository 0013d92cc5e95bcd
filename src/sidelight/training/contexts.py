"""Fitting of the retriever on the training split, and resumable retrieval for both splits."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING

from sidelight.artifacts.manifest import read_json, write_json
from sidelight.chunking import split_into_chunks
from sidelight.document import Context, Document
from sidelight.features.spans import iterate_labelled_sentences
from sidelight.progress import track_progress
from sidelight.retrieval.corpus import Corpus
from sidelight.retrieval.entity_prior import FOLD_COUNT, LabelledText, fit_entity_prior
from sidelight.retrieval.hashing import hash_duplicate_key
from sidelight.retrieval.language_model import KneserNeyModel, fit_language_model
from sidelight.retrieval.retriever import Retriever
from sidelight.retrieval.settings import RetrievalSettings
from sidelight.retrieval.token_vectors import TokenEncoder
from sidelight.training.dataset import Dataset

if TYPE_CHECKING:
    from sidelight.retrieval.causal_model import CausalModel

_CHUNK_SENTENCES = 512


def get_fold(document: Document) -> int:
    return hash_duplicate_key(document.text) % FOLD_COUNT


def fit_retriever(
    documents: Sequence[Document],
    settings: RetrievalSettings,
    corpus: Corpus,
    token_encoder: TokenEncoder | None = None,
    language_model: "KneserNeyModel | CausalModel | None" = None,
) -> tuple[Retriever, list[Retriever]]:
    """Return the retriever for new text, and those for the folds of `documents`, which exclude their fold's labels."""
    retriever = Retriever(settings, corpus, token_encoder=token_encoder)
    if settings.method == "bertscore-perplexity":
        texts = [sentence.text for document in documents for sentence in document.sentences]
        language_model = fit_language_model(texts, language_model)
        if not isinstance(language_model, KneserNeyModel):  # Fills the stored cache, even if no search follows.
            language_model.compute_log_perplexities(corpus.iterate_texts())
        retriever = replace(retriever, language_model=language_model)
    if settings.method != "bm25":
        return retriever, [retriever]
    examples = []
    for document in documents:
        fold = get_fold(document)
        for sentence, entities in iterate_labelled_sentences(document):
            spans = [(max(0, entity.start - sentence.start), entity.end - sentence.start) for entity in entities]
            examples.append(LabelledText(sentence.text, spans, fold))
    prior, fold_priors = fit_entity_prior(examples, corpus)
    return replace(retriever, prior=prior), [replace(retriever, prior=fold_prior) for fold_prior in fold_priors]


def attach_dataset_contexts(
    dataset: Dataset, retriever: Retriever, fold_retrievers: list[Retriever], cache_directory: Path | None = None
) -> Dataset:
    """Return `dataset` with contexts. Each chunk of results is stored in `cache_directory` and reused from it."""
    documents = dataset.train + dataset.dev
    retrievers = [*fold_retrievers, retriever]
    groups: list[list[int]] = [[] for _ in retrievers]
    for index, document in enumerate(documents):
        groups[get_fold(document) % len(fold_retrievers) if index < len(dataset.train) else -1].append(index)
    with track_progress(
        "Retrieving contexts", sum(len(document.sentences) for document in documents)
    ) as advance_progress:
        for group_retriever, group in zip(retrievers, groups, strict=True):
            for indices in split_into_chunks(group, lambda index: len(documents[index].sentences), _CHUNK_SENTENCES):
                cache_path = cache_directory and cache_directory / f"contexts-{indices[0]}.json"
                chunk = _attach_cached_contexts([documents[index] for index in indices], group_retriever, cache_path)
                for index, document in zip(indices, chunk, strict=True):
                    documents[index] = document
                advance_progress(sum(len(document.sentences) for document in chunk))
    return replace(dataset, train=documents[: len(dataset.train)], dev=documents[len(dataset.train) :])


def _attach_cached_contexts(documents: list[Document], retriever: Retriever, cache_path: Path | None) -> list[Document]:
    if cache_path is None or not retriever.corpus:
        return retriever.attach_contexts(documents)
    if not cache_path.exists():
        sentences = [sentence for document in retriever.attach_contexts(documents) for sentence in document.sentences]
        write_json(cache_path, [[astuple(context) for context in sentence.contexts] for sentence in sentences])
    context_lists = iter(read_json(cache_path))
    return [
        replace(
            document,
            sentences=tuple(
                replace(sentence, contexts=tuple(Context(*values) for values in next(context_lists)))
                for sentence in document.sentences
            ),
        )
        for document in documents
    ]
