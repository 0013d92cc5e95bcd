"""The language model of equation 1. The default is an interpolated Kneser-Ney trigram model of case-folded terms."""

import json
from collections.abc import Iterable
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np

from sidelight.artifacts.array_file import map_arrays, write_arrays
from sidelight.errors import SidelightError
from sidelight.retrieval.hashing import normalize_term
from sidelight.segmentation import split_terms

if TYPE_CHECKING:
    from sidelight.encoder.hardware import Hardware
    from sidelight.retrieval.causal_model import CausalModel

KNESER_NEY = "kneser-ney"
DISCOUNT = 0.75
START_ID, END_ID, UNKNOWN_ID = range(3)
_RESERVED_ID_COUNT = 3
_ID_BITS = 21
_CHUNK_TEXTS = 20_000


class LanguageModel(Protocol):
    def compute_log_perplexities(self, texts: Iterable[str]) -> np.ndarray: ...


class _CountTable:
    """The counts of one order. A key is the ids of an n-gram, `_ID_BITS` bits each, with the predicted term last."""

    def __init__(self, keys: np.ndarray, counts: np.ndarray) -> None:
        self.keys, self.counts = keys, counts
        self._histories, starts, self._type_counts = np.unique(keys >> _ID_BITS, return_index=True, return_counts=True)
        self._totals = np.add.reduceat(counts, starts)

    def interpolate(self, keys: np.ndarray, lower_probabilities: np.ndarray) -> np.ndarray:
        counts = _look_up(self.keys, self.counts, keys)
        totals = _look_up(self._histories, self._totals, keys >> _ID_BITS)
        type_counts = _look_up(self._histories, self._type_counts, keys >> _ID_BITS)
        mass = np.maximum(counts - DISCOUNT, 0) + DISCOUNT * type_counts * lower_probabilities
        return np.where(totals > 0, mass / np.maximum(totals, 1), lower_probabilities)


def _look_up(sorted_keys: np.ndarray, values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    rows = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[rows] == keys, values[rows], 0)


def _keep_last_terms(keys: np.ndarray, term_count: int) -> np.ndarray:
    return keys & ((1 << term_count * _ID_BITS) - 1)


def pack_trigrams(first: np.ndarray, second: np.ndarray, third: np.ndarray) -> np.ndarray:
    return (first << 2 * _ID_BITS) | (second << _ID_BITS) | third


def _build_trigram_keys(texts: Iterable[str], term_ids: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the trigram of each predicted term and end marker, and their number in each text."""
    ids, lengths = [], []
    for text in texts:
        terms = split_terms(text)
        ids += [START_ID, START_ID, *(term_ids.get(normalize_term(term), UNKNOWN_ID) for term in terms), END_ID]
        lengths.append(len(terms) + 1)
    array = np.array(ids, np.int64)
    return pack_trigrams(array[:-2], array[1:-1], array[2:])[array[2:] != START_ID], np.array(lengths)


class KneserNeyModel:
    def __init__(self, vocabulary: list[str], trigram_keys: np.ndarray, trigram_counts: np.ndarray) -> None:
        self.term_ids = {term: index for index, term in enumerate(vocabulary, _RESERVED_ID_COUNT)}
        self._tables = [_CountTable(trigram_keys, trigram_counts)]
        for order in (2, 1):  # Lower orders count the distinct terms that precede an n-gram.
            self._tables.insert(
                0, _CountTable(*np.unique(_keep_last_terms(self._tables[0].keys, order), return_counts=True))
            )

    @classmethod
    def fit(cls, texts: list[str]) -> Self:
        vocabulary = sorted({normalize_term(term) for text in texts for term in split_terms(text)})
        if not 0 < len(vocabulary) <= 2**_ID_BITS - _RESERVED_ID_COUNT:
            raise SidelightError(
                f"The language model's text has {len(vocabulary):,} distinct words. Give text with 1 to 2,000,000."
            )
        keys, _ = _build_trigram_keys(texts, {term: index for index, term in enumerate(vocabulary, _RESERVED_ID_COUNT)})
        return cls(vocabulary, *np.unique(keys, return_counts=True))

    def compute_probabilities(self, trigram_keys: np.ndarray) -> np.ndarray:
        """Return P(third | first, second), over the vocabulary, the end marker and the unknown term."""
        probabilities = np.full(len(trigram_keys), 1 / (len(self.term_ids) + 2))
        for order, table in enumerate(self._tables, 1):
            probabilities = table.interpolate(_keep_last_terms(trigram_keys, order), probabilities)
        return probabilities

    def compute_log_perplexities(self, texts: Iterable[str]) -> np.ndarray:
        """Return each text's mean negative log probability per term, the end marker included."""
        results = [np.zeros(0)]
        for chunk in batched(texts, _CHUNK_TEXTS):
            keys, lengths = _build_trigram_keys(chunk, self.term_ids)
            surprisals = -np.log(self.compute_probabilities(keys))
            results.append(np.add.reduceat(surprisals, np.cumsum(lengths) - lengths) / lengths)
        return np.concatenate(results)

    def save(self, path: Path) -> None:
        vocabulary = np.frombuffer(json.dumps(list(self.term_ids)).encode(), np.uint8)
        write_arrays(path, {"vocabulary": vocabulary, "keys": self._tables[-1].keys, "counts": self._tables[-1].counts})

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = map_arrays(path)
        return cls(json.loads(arrays["vocabulary"].tobytes()), arrays["keys"], arrays["counts"])


def load_causal_model(name: str | None, hardware: "Hardware", allow_pickle: bool = False) -> "CausalModel | None":
    """Return the pretrained checkpoint `name`, or None for Kneser-Ney, which has no pretrained state."""
    if name in (None, KNESER_NEY):
        return None
    from sidelight.retrieval.causal_model import CausalModel, resolve_causal_checkpoint

    return CausalModel(resolve_causal_checkpoint(str(name), allow_pickle), hardware)


def fit_language_model(
    texts: list[str], pretrained: "KneserNeyModel | CausalModel | None" = None
) -> "KneserNeyModel | CausalModel":
    """Return `pretrained` after training on `texts` or, without it, a Kneser-Ney model of them."""
    return (pretrained or KneserNeyModel).fit(texts)


def load_language_model(path: Path, hardware: "Hardware") -> "KneserNeyModel | CausalModel | None":
    """Return the model that `save` wrote to `path`, if there is one. A causal model is a directory."""
    if (directory := path.with_suffix("")).is_dir():
        return load_causal_model(str(directory), hardware)
    return KneserNeyModel.load(path) if path.exists() else None
