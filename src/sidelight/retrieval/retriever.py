"""Everything that a model needs to find contexts, and its stored form."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sidelight.artifacts.manifest import link_files, read_json, write_json
from sidelight.document import Context, Document
from sidelight.encoder.hardware import Hardware
from sidelight.retrieval.corpus import Corpus, open_shards
from sidelight.retrieval.document_contexts import find_document_contexts
from sidelight.retrieval.entity_prior import EntityPrior
from sidelight.retrieval.entity_search import EntitySearcher
from sidelight.retrieval.language_model import KneserNeyModel, load_language_model
from sidelight.retrieval.random_search import RandomSearcher
from sidelight.retrieval.rescoring import create_vector_searcher, needs_rescoring
from sidelight.retrieval.searcher import Searcher
from sidelight.retrieval.settings import RetrievalSettings
from sidelight.retrieval.token_vectors import TokenEncoder, VectorSource

if TYPE_CHECKING:
    from sidelight.retrieval.causal_model import CausalModel

# A longer sentence fills the encoder's window, so it has no room for contexts and is not looked up.
MAX_QUERY_CHARACTERS = 4000
_STATE_NAME = "retriever.json"
_LANGUAGE_MODEL_NAME = "language-model.safetensors"


def store_vectors(corpus: Corpus, token_encoder: TokenEncoder, directory: Path) -> None:
    """Store `token_encoder` and, unless its search will rescore candidates instead, the vectors of `corpus`."""
    token_encoder.save(directory)
    if not needs_rescoring(corpus, token_encoder):
        token_encoder.encode_corpus(corpus, directory)


@dataclass(frozen=True)
class Retriever:
    settings: RetrievalSettings = field(default_factory=RetrievalSettings)
    corpus: Corpus = field(default_factory=Corpus)
    prior: EntityPrior = field(default_factory=EntityPrior)
    language_model: "KneserNeyModel | CausalModel | None" = None
    token_encoder: TokenEncoder | None = None

    @cached_property
    def _searcher(self) -> Searcher:
        if self.settings.method == "random":
            return RandomSearcher(self.corpus, self.settings.seed)
        if self.token_encoder is not None:
            return create_vector_searcher(self.corpus, self.token_encoder, self.language_model, self.settings)
        return EntitySearcher(self.corpus, self.prior, self.settings)

    def retrieve_contexts(self, texts: Sequence[str]) -> list[list[Context]]:
        """Return the corpus contexts of each sentence."""
        if not self.corpus or not texts:
            return [[] for _ in texts]
        queries = [text for text in texts if len(text) <= MAX_QUERY_CHARACTERS]
        hit_lists = iter(self._searcher.find_hits(queries, self.settings.top_k))
        return [
            [Context(hit.text, hit.source, hit.line) for hit in next(hit_lists)]
            if len(text) <= MAX_QUERY_CHARACTERS
            else []
            for text in texts
        ]

    def attach_contexts(self, documents: Sequence[Document]) -> list[Document]:
        """Set the contexts of segmented documents: from the input file, from the document, then from the corpus."""
        texts = [sentence.text for document in documents for sentence in document.sentences]
        corpus_contexts = iter(self.retrieve_contexts(texts))
        return [
            replace(
                document,
                sentences=tuple(
                    replace(sentence, contexts=(*contexts, *next(corpus_contexts)))
                    for sentence, contexts in zip(document.sentences, self._find_local_contexts(document), strict=True)
                ),
            )
            for document in documents
        ]

    def _find_local_contexts(self, document: Document) -> list[Sequence[Context]]:
        if self.settings.method == "provided":
            return [sentence.contexts for sentence in document.sentences]
        if not (self.settings.document_mentions or self.settings.neighbor_words):
            return [() for _ in document.sentences]
        texts = [sentence.text for sentence in document.sentences]
        return [
            [Context(text, document.source, document.line) for text in contexts]
            for contexts in find_document_contexts(texts, self.prior, self.corpus, self.settings)
        ]

    def save(self, directory: Path) -> None:
        """Write the retriever to `directory`. Its shards and vectors, which must be stored, are hard-linked."""
        directory.mkdir(exist_ok=True)
        for shard in self.corpus.shards:
            assert shard.path is not None
            link_files(shard.path, directory / shard.path.name)
        if self.token_encoder is not None:
            store_vectors(self.corpus, self.token_encoder, directory)
        if self.language_model is not None:
            self.language_model.save(directory / _LANGUAGE_MODEL_NAME)
        state = {
            "settings": asdict(self.settings),
            "shards": [shard.name for shard in self.corpus.shards],
            "prior": self.prior.to_json(),
            "vectors": self.token_encoder and asdict(self.token_encoder.source),
        }
        write_json(directory / _STATE_NAME, state)

    @classmethod
    def load(cls, directory: Path, hardware: Hardware) -> Self:
        state = read_json(directory / _STATE_NAME)
        return cls(
            RetrievalSettings(**state["settings"]),
            Corpus(open_shards(directory, state["shards"])),
            EntityPrior.from_json(state["prior"]),
            load_language_model(directory / _LANGUAGE_MODEL_NAME, hardware),
            state["vectors"] and TokenEncoder.load(directory, VectorSource(**state["vectors"]), hardware),
        )
