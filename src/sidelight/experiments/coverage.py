"""Table 3: the share of entity words, and of whole entities, that occur in their sentence's contexts."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from sidelight.datasets import parse_dataset_name
from sidelight.document import Document, Span
from sidelight.encoder.hardware import Hardware
from sidelight.experiments.methods import Method, list_alphas
from sidelight.experiments.records import Coverage, MethodCoverage
from sidelight.experiments.retrieval_cache import RetrievalCache
from sidelight.experiments.settings import StudySettings
from sidelight.experiments.splits import read_splits
from sidelight.experiments.training_run import build_training_config, create_retriever
from sidelight.features.spans import find_word_range
from sidelight.metrics.significance import Comparison, iterate_resampled_sums, summarize_resamples
from sidelight.training.contexts import attach_dataset_contexts, fit_retriever
from sidelight.training.recipe import select_retrieval

_EXAMPLE_COUNT = 3


def list_rankings(settings: StudySettings) -> list[tuple[Method, float | None]]:
    """Return the distinct ways in which the methods retrieve."""
    methods: list[Method] = ["bertscore" if item == "cl-kl" else item for item in settings.methods if item != "none"]
    return [(method, alpha) for method in dict.fromkeys(methods) for alpha in list_alphas(method, settings.alphas)]


def _split_at_spaces(text: str) -> list[Span]:
    return [match.span() for match in re.finditer(r"\S+", text)]


def count_covered(document: Document, split_words: Callable[[str], list[Span]]) -> tuple[int, int, int, int]:
    """Return the covered and all entity words, then the covered and all entities, of a one-sentence `document`.

    A text is covered if a context holds it between word boundaries, in the same letter case.
    """
    (sentence,) = document.sentences
    context = "\n".join(context.text for context in sentence.contexts)
    boundaries = {offset for span in split_words(context) for offset in span}

    def is_covered(text: str) -> bool:
        starts = (match.start() for match in re.finditer(re.escape(text[0]), context))
        return any(context.startswith(text, start) and {start, start + len(text)} <= boundaries for start in starts)

    ranges = [find_word_range(sentence.word_spans, entity.start, entity.end) for entity in document.entities]
    words = [word for first, end in ranges for word in sentence.words[first:end]]
    entity_texts = [entity.text for entity in document.entities]
    return sum(map(is_covered, words)), len(words), sum(map(is_covered, entity_texts)), len(entity_texts)


def compare_gaps(counts: list[np.ndarray], baseline_counts: list[np.ndarray]) -> Comparison:
    """Return the baseline's train-test gap in word coverage minus the method's. Counts are [sentence, 4] by split."""

    def compute_reduction(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        gaps = np.abs(train[..., 0] / train[..., 1] - test[..., 0] / test[..., 1])
        return gaps[..., 0] - gaps[..., 1]

    generator = np.random.default_rng(0)
    pairs = [np.stack(pair, axis=1) for pair in zip(baseline_counts, counts, strict=True)]
    resampled = [np.array(list(iterate_resampled_sums(pair, generator))) for pair in pairs]
    difference = compute_reduction(*(pair.sum(axis=0) for pair in pairs))
    return summarize_resamples(float(difference), compute_reduction(*resampled))


def _attach_contexts(
    cache: RetrievalCache, parts: list[list[Document]], method: str, alpha: float | None
) -> list[list[Document]]:
    settings, dataset = cache.study.settings, read_splits(cache.study.data).dataset
    if method != "default":
        return list(map(create_retriever(cache, method, alpha, settings.seeds[0]).attach_contexts, parts))
    retrieval = select_retrieval(build_training_config(settings, method, settings.seeds[0]), dataset, True)
    retrievers = fit_retriever(dataset.train, retrieval, cache.open_corpus())
    dataset = attach_dataset_contexts(replace(dataset, train=parts[0], dev=parts[1]), *retrievers)
    return [dataset.train, dataset.dev]


def measure_coverage(cache: RetrievalCache, result_path: Path, hardware: Hardware) -> None:
    parts, segmenter = cache.select_coverage_documents(), read_splits(cache.study.data).dataset.segmenter
    is_tokenised = all(map(parse_dataset_name, cache.study.settings.corpus))  # Named datasets give their own words.
    split_words = _split_at_spaces if is_tokenised else segmenter.split_words
    examples = slice(0, None, -(-len(parts[1]) // _EXAMPLE_COUNT) or 1)
    counts, example_contexts = {}, {}
    for ranking in list_rankings(cache.study.settings):
        attached = _attach_contexts(cache, parts, *ranking)
        counts[ranking] = [np.array([count_covered(item, split_words) for item in part]) for part in attached]
        example_contexts[ranking] = [[c.text for c in item.sentences[0].contexts] for item in attached[1][examples]]
    baseline_counts = counts.get(("bertscore", None))
    methods = [
        MethodCoverage(
            method=method,
            alpha=alpha,
            words=[part[:, 0].sum() / part[:, 1].sum() for part in values],
            entities=[part[:, 2].sum() / part[:, 3].sum() for part in values],
            gap_reduction=compare_gaps(values, baseline_counts) if baseline_counts and alpha is not None else None,
            example_contexts=example_contexts[method, alpha],
        )
        for (method, alpha), values in counts.items()
    ]
    sentences = [document.sentences[0].text for document in parts[1][examples]]
    Coverage(sentence_counts=list(map(len, parts)), example_sentences=sentences, methods=methods).save(result_path)
