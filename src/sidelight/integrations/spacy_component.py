"""The spaCy component. spaCy imports this module for every pipeline, so the tagger is imported only when it runs."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.tokens import Doc, Span

from sidelight.document import Document, Entity
from sidelight.errors import SidelightError

if TYPE_CHECKING:
    from sidelight.inference import Tagger

_INSIDE, _BEGIN = 1, 3  # Values of Token.ent_iob. A blocked token is a _BEGIN without a label.


@dataclass
class SidelightComponent:
    """Adds entities to `doc.ents`, with each one's probability in `entity._.score`."""

    model: str
    corpus: list[str]
    gazetteer: list[str]
    selected_labels: list[str] | None
    threshold: float | None
    device: str
    precision: str

    @cached_property
    def tagger(self) -> "Tagger":
        """Loaded on first use, because `spacy.load` creates the component before it calls `from_disk`."""
        from sidelight.inference import load_tagger

        options: dict[str, Any] = {name: getattr(self, name) for name in ("corpus", "gazetteer", "device", "precision")}
        return load_tagger(self.model, **options)

    def __getstate__(self) -> dict[str, Any]:
        """Each process of `nlp.pipe(n_process=...)` loads its own tagger."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        if not Span.has_extension("score"):
            Span.set_extension("score", default=None)
        for batch in batched(docs, batch_size):
            documents = [Document(doc.text) for doc in batch]
            tagged = self.tagger.tag_documents(documents, self.selected_labels, self.threshold)
            for doc, document in zip(batch, tagged, strict=True):
                _add_entities(doc, document.entities)
                yield doc

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """Copy the model, corpus and gazetteer, so that the saved pipeline needs no other file."""
        from sidelight.inference.export import copy_model_files

        directory = Path(path).resolve()
        directory.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory.parent) as temporary_name:
            staging_directory = Path(temporary_name) / "component"
            copy_model_files(self.model, staging_directory / "model")
            for name in ("corpus", "gazetteer"):
                for index, source in enumerate(map(Path, getattr(self, name))):
                    destination = staging_directory / name / f"{index:06}" / source.resolve().name
                    destination.parent.mkdir(parents=True)
                    if source.is_dir():
                        shutil.copytree(source, destination)
                    else:
                        shutil.copyfile(source, destination)
            if directory.exists():
                directory.rename(Path(temporary_name) / "previous")
            staging_directory.rename(directory)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        directory = Path(path).resolve()
        self.model = str(directory / "model")
        self.corpus = sorted(map(str, directory.glob("corpus/*/*")))
        self.gazetteer = sorted(map(str, directory.glob("gazetteer/*/*")))
        self.__dict__.pop("tagger", None)
        return self


def _add_entities(doc: Doc, entities: Sequence[Entity]) -> None:
    """Expand each entity to whole tokens. Of overlapping spans, an existing one is kept, and else the likeliest."""
    is_taken = [state in (_INSIDE, _BEGIN) for state in doc.to_array("ENT_IOB").tolist()]
    spans = []
    for entity in sorted(entities, key=lambda item: -(item.score or 0)):
        span = doc.char_span(entity.start, entity.end, entity.label, entity.kb_id or 0, alignment_mode="expand")
        if span and not any(is_taken[span.start : span.end]):
            is_taken[span.start : span.end] = [True] * len(span)
            span._.score = entity.score
            spans.append(span)
    doc.set_ents(spans, default="unmodified")


@Language.factory(
    "sidelight",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type", "token.ent_kb_id"],
    default_config={
        "corpus": [],
        "gazetteer": [],
        "labels": None,
        "threshold": None,
        "device": "auto",
        "precision": "auto",
    },
)
def create_component(
    nlp: Language,
    name: str,
    model: str,
    corpus: str | list[str],
    gazetteer: str | list[str],
    labels: list[str] | None,
    threshold: float | None,
    device: str,
    precision: str,
) -> SidelightComponent:
    if threshold is not None and not 0 <= threshold <= 1:
        raise SidelightError(f"threshold={threshold} is not a probability. Give a number from 0 to 1.")
    corpus, gazetteer = ([paths] if isinstance(paths, str) else list(paths) for paths in (corpus, gazetteer))
    return SidelightComponent(model, corpus, gazetteer, labels, threshold, device, precision)
