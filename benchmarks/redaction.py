"""Print the gold person words that redaction and plain tagging leave visible, and the other words that they remove.

The threshold is chosen with `--split dev`. The test split only reports it.
"""

import argparse
import random
import shelve
from collections.abc import Iterable, MutableMapping, Sequence
from pathlib import Path

import numpy as np

import sidelight
from sidelight.features.builder import SentenceFeatures
from sidelight.redaction import RedactionSettings, redact_documents
from sidelight.redaction.settings import DEFAULT_THRESHOLD

DATASETS = {
    "CoNLL++": ("PER", {"dev": "conllpp/conllpp_dev.txt", "test": "conllpp/conllpp_test.txt"}),
    "WNUT-17": ("person", {"dev": "wnut17/emerging.dev.conll", "test": "wnut17/emerging.test.annotated"}),
}
DEV_THRESHOLDS = (0.5, 0.1, 0.03, 0.01, 0.003, 0.001)


def cache_emissions(tagger: sidelight.Tagger, cache: MutableMapping[str, np.ndarray]) -> None:
    """Make `tagger` compute each sentence's scores once. The model must have no corpus."""
    compute_emissions = tagger.compute_emissions

    def compute_cached_emissions(sentences: Sequence[SentenceFeatures]) -> np.ndarray:
        keys = [" ".join(sentence.text.words) for sentence in sentences]
        if missing := {key: sentence for key, sentence in zip(keys, sentences, strict=True) if key not in cache}:
            ends = np.cumsum([len(sentence.text.words) for sentence in missing.values()])
            cache.update(zip(missing, np.split(compute_emissions(list(missing.values())), ends[:-1]), strict=True))
        return np.concatenate([cache[key] for key in keys])

    tagger.compute_emissions = compute_cached_emissions


def mark_words(document: sidelight.Document, entities: Iterable[sidelight.Entity]) -> np.ndarray:
    """Return [word, 2]: whether `entities` cover any of the word's characters, and whether they cover all."""
    is_covered = np.zeros(len(document.text), bool)
    for entity in entities:
        is_covered[entity.start : entity.end] = True
    starts, ends = np.array([span for sentence in document.sentences for span in sentence.word_spans]).T
    offsets = np.concatenate([[0], np.cumsum(is_covered)])
    covered_counts = offsets[ends] - offsets[starts]
    return np.stack([covered_counts > 0, covered_counts == ends - starts], axis=1)


def print_row(name: str, gold: list[sidelight.Document], person_label: str, spans: Iterable[Sequence]) -> None:
    """A person word is visible unless all of it is removed. Another word is removed if any of it is."""
    is_entity = np.concatenate([mark_words(document, document.entities) for document in gold])[:, 0]
    persons = ([entity for entity in document.entities if entity.label == person_label] for document in gold)
    is_person = np.concatenate(list(map(mark_words, gold, persons)))[:, 0]
    is_touched, is_removed = np.concatenate(list(map(mark_words, gold, spans))).T
    visible, removed = ~is_removed[is_person], is_touched[~is_entity]
    print(
        f"  {name:<24} person words visible {visible.sum():>4} of {len(visible)} ({visible.mean():6.2%})"
        f"   non-entity words removed {removed.sum():>5} of {len(removed)} ({removed.mean():6.2%})"
    )


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model", default="dslim/bert-base-NER")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--fraction", type=float, default=1, help="the share of documents to sample")
    parser.add_argument("--cache", help="a file that keeps the scores between runs of one model and precision")
    arguments = parser.parse_args()
    tagger = sidelight.load_tagger(arguments.model, precision=arguments.precision)
    with shelve.open(arguments.cache) if arguments.cache else shelve.Shelf({}) as cache:
        cache_emissions(tagger, cache)
        for name, (person_label, paths) in DATASETS.items():
            documents = list(sidelight.read_documents(arguments.data_directory / paths[arguments.split]))
            gold = random.Random(0).sample(documents, round(arguments.fraction * len(documents)))
            for labels in (None, ["PER"]):
                print(f"{name} {arguments.split}, {tagger.precision}, labels: {labels or 'all'}", flush=True)
                print_row("tag", gold, person_label, [item.entities for item in tagger.tag_documents(gold, labels)])
                for threshold in DEV_THRESHOLDS if arguments.split == "dev" else [DEFAULT_THRESHOLD]:
                    redactions = redact_documents(tagger, gold, RedactionSettings(labels=labels, threshold=threshold))
                    print_row(f"redact, threshold {threshold}", gold, person_label, [x.removed for x in redactions])


if __name__ == "__main__":
    run_benchmark()
