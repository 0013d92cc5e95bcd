"""Retrievals that all runs of a dataset share. Each query's similarities are computed once, for every ranking."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import batched
from pathlib import Path

import numpy as np

from sidelight.artifacts.array_file import map_arrays, write_arrays
from sidelight.artifacts.manifest import MANIFEST_NAME, compute_json_checksum, read_json, write_json
from sidelight.document import Context, Document
from sidelight.encoder.hardware import Hardware
from sidelight.experiments import paper
from sidelight.experiments.methods import ALPHA_METHODS, get_ranking_name
from sidelight.experiments.splits import list_sentences, read_splits, sample_labelled_sentences
from sidelight.experiments.study import Study
from sidelight.formats import ReadOptions
from sidelight.retrieval.corpus import Corpus, open_shards, read_corpus
from sidelight.retrieval.exact_search import ExactSearcher
from sidelight.retrieval.indexing import build_index
from sidelight.retrieval.language_model import fit_language_model, load_causal_model
from sidelight.retrieval.retriever import MAX_QUERY_CHARACTERS
from sidelight.retrieval.settings import RetrievalSettings
from sidelight.retrieval.token_vectors import TokenEncoder

_CHUNK_QUERIES = 512
_MAX_SCORE_ELEMENTS = 2**25

load_token_encoder = lru_cache(maxsize=1)(TokenEncoder.from_checkpoint)


@dataclass(frozen=True)
class _StoredPerplexities:
    path: Path

    def compute_log_perplexities(self, texts: Iterable[str]) -> np.ndarray:
        return map_arrays(self.path)["values"].view(np.float64)


@dataclass(frozen=True)
class RetrievalCache:
    """A file's name holds a checksum of all that it depends on, so a file that exists is current."""

    study: Study
    directory: Path

    @property
    def index_directory(self) -> Path:
        return self.directory / f"index-{self.study.corpus_key}"

    @property
    def vectors_path(self) -> Path:
        encoder, layer = self.study.retrieval_encoder, self.study.settings.retrieval_layer
        key = compute_json_checksum([self.study.corpus_key, encoder and encoder.checksum, layer])
        return self.directory / f"vectors-{key}.json"

    @property
    def perplexities_path(self) -> Path:
        study = self.study
        key = [study.corpus_key, study.data.key, study.language_model and study.language_model.checksum]
        return self.directory / f"perplexities-{compute_json_checksum(key)}.safetensors"

    @property
    def alphas(self) -> list[float]:
        """The paper's grid is always ranked, so that a run with a part of it reuses the search."""
        settings = self.study.settings
        return sorted({*paper.ALPHAS, *settings.alphas}) if set(settings.methods) & set(ALPHA_METHODS) else []

    def select_coverage_documents(self) -> list[list[Document]]:
        splits, count = read_splits(self.study.data), self.study.settings.coverage_sample
        return [sample_labelled_sentences(part, count) for part in (splits.dataset.train, splits.test)]

    @cached_property
    def query_chunks(self) -> dict[Path, tuple[str, ...]]:
        settings, documents = self.study.settings, read_splits(self.study.data).documents
        if settings.coverage_only:
            documents = [document for part in self.select_coverage_documents() for document in part]
        texts = {item.text for item in list_sentences(documents) if len(item.text) <= MAX_QUERY_CHARACTERS}
        key = [self.vectors_path.name, self.alphas and self.perplexities_path.name, self.alphas, settings.top_k]
        chunks = batched(sorted(texts, key=lambda text: (-len(text), text)), _CHUNK_QUERIES)
        return {self.directory / f"contexts-{compute_json_checksum([key, chunk])}.json": chunk for chunk in chunks}

    def build_index(self) -> None:
        if (self.index_directory / MANIFEST_NAME).exists():
            return
        paths, options = self.study.corpus_paths, ReadOptions(encoding=self.study.settings.encoding)
        if limit := self.study.settings.max_passages:
            texts = list(read_corpus(paths, options).iterate_texts())
            lines = [" ".join(text.split()) for text in random.Random(0).sample(texts, min(limit, len(texts)))]
            paths, options = [self.index_directory.with_suffix(".txt")], ReadOptions(format="text")
            paths[0].write_text("\n".join(lines) + "\n", encoding="utf-8", errors="replace")
        build_index(paths, self.index_directory, retrieval="bm25", overwrite=True, read_options=options)

    def open_corpus(self) -> Corpus:
        shard_names = read_json(self.index_directory / MANIFEST_NAME)["content"]["shards"]
        return Corpus(open_shards(self.index_directory, shard_names))

    def _load_encoder(self, hardware: Hardware) -> TokenEncoder:
        study = self.study
        assert study.retrieval_encoder
        reference = study.retrieval_encoder.reference
        return load_token_encoder(reference, study.settings.retrieval_layer, hardware, study.allow_pickle)

    def encode_corpus(self, hardware: Hardware) -> None:
        parts = self._load_encoder(hardware).encode_corpus(self.open_corpus(), self.index_directory)
        write_json(self.vectors_path, list(parts))

    def compute_perplexities(self, hardware: Hardware) -> None:
        study = self.study
        texts = [sentence.text for sentence in read_splits(study.data).dataset.sentences]
        name = study.language_model.reference if study.language_model else None
        model = fit_language_model(texts, load_causal_model(name, hardware, study.allow_pickle))
        values = model.compute_log_perplexities(self.open_corpus().iterate_texts())
        write_arrays(self.perplexities_path, {"values": values.view(np.uint64)})  # Array files have no float64.

    def search_chunk(self, path: Path, texts: tuple[str, ...], hardware: Hardware) -> None:
        corpus, encoder, settings = self.open_corpus(), self._load_encoder(hardware), RetrievalSettings()
        searchers = {"bertscore": ExactSearcher(corpus, encoder, None, settings)}
        for method in ALPHA_METHODS:
            for alpha in self.alphas:
                ranking = replace(settings, alpha=alpha, standardize=method == "equation-1")
                searcher = ExactSearcher(corpus, encoder, _StoredPerplexities(self.perplexities_path), ranking)
                searchers[get_ranking_name(method, alpha)] = searcher
        rankings: dict[str, list[list[str]]] = {name: [] for name in searchers}
        for group in batched(texts, max(1, _MAX_SCORE_ELEMENTS // len(corpus))):
            for text, similarities in zip(group, searchers["bertscore"].compute_similarities(group), strict=True):
                for name, searcher in searchers.items():
                    hits = searcher.rank_passages(text, similarities, self.study.settings.top_k)
                    rankings[name].append([hit.text for hit in hits])
        write_json(path, rankings)

    def read_contexts(self, ranking_name: str) -> dict[str, list[Context]]:
        return {
            text: list(map(Context, passages))
            for path, texts in self.query_chunks.items()
            for text, passages in zip(texts, read_json(path)[ranking_name], strict=True)
        }
