"""Taggers that follow the gazetteer and corpus files. All of them share one loaded network."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from sidelight.artifacts.manifest import MANIFEST_NAME, list_files
from sidelight.formats.options import ReadOptions
from sidelight.gazetteer import Gazetteer, read_gazetteer
from sidelight.inference import Tagger
from sidelight.inference.loading import add_corpus, warn_about_unknown_labels
from sidelight.retrieval.corpus import Corpus, is_index

logger = logging.getLogger(__name__)

_FileStates = tuple[tuple[object, ...], ...]


@dataclass(frozen=True)
class TaggerPair:
    with_retrieval: Tagger
    without_retrieval: Tagger


def read_file_states(paths: Sequence[Path]) -> _FileStates:
    """Return a value that changes with the regular files at or below `paths`. An index changes with its manifest."""
    states = []
    for path in paths:
        with suppress(OSError):  # An editor may delete a file just before it writes the new one.
            for file in list_files([path / MANIFEST_NAME if is_index(path) else path]):
                if file.is_file():
                    status = file.stat()
                    states.append((file, status.st_ino, status.st_size, status.st_mtime_ns))
    return tuple(states)


class TaggerSource:
    """Builds taggers from `base_tagger`, which has no added data, and the files' current contents."""

    def __init__(
        self,
        base_tagger: Tagger,
        corpus_paths: Sequence[Path] = (),
        gazetteer_paths: Sequence[Path] = (),
        options: ReadOptions | None = None,
    ) -> None:
        self._base_tagger = base_tagger
        self._corpus_paths, self._gazetteer_paths = list(corpus_paths), list(gazetteer_paths)
        self._options = options or ReadOptions()
        self._retriever, self._gazetteer = base_tagger.model.retriever, Gazetteer()
        self._corpus_states: _FileStates | None = None
        self._gazetteer_states: _FileStates | None = None
        self._polled_states = self._attempted_states = self._read_states()

    def poll_files(self) -> bool:
        """Return whether the files have changed since the last load, but not since the last poll."""
        previous_states, self._polled_states = self._polled_states, self._read_states()
        return previous_states == self._polled_states != self._attempted_states

    def load_taggers(self) -> TaggerPair:
        """Read the files that changed. The network is not run, so any thread may call this."""
        corpus_states, gazetteer_states = self._attempted_states = self._read_states()
        model = self._base_tagger.model
        if self._gazetteer_paths and gazetteer_states != self._gazetteer_states:
            self._gazetteer = read_gazetteer(self._gazetteer_paths, self._options)
            self._gazetteer_states = gazetteer_states
            warn_about_unknown_labels(self._gazetteer, model.tag_set.labels)
        if self._corpus_paths and corpus_states != self._corpus_states:
            self._retriever = add_corpus(model, self._corpus_paths, self._options).retriever
            self._corpus_states = corpus_states
        tagger = self._base_tagger.replace_sources(self._retriever, self._gazetteer)
        tagger.model.gazetteer.find_entries("")  # Builds the matcher now, and not during a request.
        if not self._retriever.corpus:
            return TaggerPair(tagger, tagger)
        return TaggerPair(tagger, tagger.replace_sources(replace(self._retriever, corpus=Corpus())))

    def _read_states(self) -> tuple[_FileStates, _FileStates]:
        return read_file_states(self._corpus_paths), read_file_states(self._gazetteer_paths)
