"""Linking accuracy on the gold mentions of the NCBI disease corpus, with MEDIC and the training set's identifiers.

    python benchmarks/linking.py DATASET_DIRECTORY MEDIC_FILE [--split devel|test] [--threshold T]

The linker sees each document's text and its gold spans and labels, but not its identifiers. Some mentions have several
gold identifiers (`D1|D2`, `D1+D2`), and MEDIC lists several identifiers for some concepts. Three figures are printed:

strict   The predicted identifiers equal the gold ones as a set. `evaluate` reports this measure.
concept  As strict, but two identifiers on one MEDIC line are equal.
lenient  As concept, but one shared identifier is enough.

In each, the prefix `OMIM:` is ignored, since MEDIC omits it, and an unlinked mention is wrong.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sidelight.document import Document
from sidelight.evaluation.link_scores import is_same_link, split_identifiers
from sidelight.formats import read_documents
from sidelight.gazetteer import Gazetteer, Linker, collect_training_links, read_gazetteer
from sidelight.gazetteer.linking import DEFAULT_THRESHOLD

FILE_NAMES = {
    "train": "NCBItrainset_corpus.txt",
    "devel": "NCBIdevelopset_corpus.txt",
    "test": "NCBItestset_corpus.txt",
}


def collect_alternatives(gazetteer: Gazetteer) -> dict[str, set[str]]:
    """Map each identifier to those that share a line of the gazetteer with it."""
    alternatives: defaultdict[str, set[str]] = defaultdict(set)
    for line_identifiers in map(split_identifiers, {entry.identifier for entry in gazetteer.entries}):
        for identifier in line_identifiers:
            alternatives[identifier] |= line_identifiers
    return alternatives


def judge_link(gold_id: str, predicted_id: str | None, alternatives: dict[str, set[str]]) -> dict[str, bool]:
    gold, predicted = (
        {identifier.rpartition(":")[2] for identifier in split_identifiers(kb_id)} for kb_id in (gold_id, predicted_id)
    )
    matches = [(left, right) for left in gold for right in predicted if left in alternatives.get(right, {right})]
    return {
        "linked": bool(predicted),
        "strict": is_same_link(gold_id, predicted_id),
        "concept": gold == {left for left, _ in matches} and predicted == {right for _, right in matches},
        "lenient": bool(matches),
    }


def link_mentions(linker: Linker, documents: list[Document]) -> Iterator[tuple[str, str | None]]:
    """Yield the gold and predicted identifier of each mention."""
    for document in documents:
        unlinked = replace(document, entities=tuple(replace(entity, kb_id=None) for entity in document.entities))
        for gold, predicted in zip(document.entities, linker.link_document(unlinked).entities, strict=True):
            yield gold.kb_id or "", predicted.kb_id


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset_directory", type=Path)
    parser.add_argument("medic_file", type=Path)
    parser.add_argument("--split", choices=["devel", "test"], default="devel")
    parser.add_argument("--threshold", type=float, default=DEFAULT_THRESHOLD)
    arguments = parser.parse_args()

    start_time = time.process_time()
    gazetteer = read_gazetteer(arguments.medic_file)
    gazetteer.find_matches([])
    print(f"Read and indexed {len(gazetteer):,} names in {time.process_time() - start_time:.2f} s of CPU time")
    training_links = collect_training_links(read_documents(arguments.dataset_directory / FILE_NAMES["train"]))
    documents = list(read_documents(arguments.dataset_directory / FILE_NAMES[arguments.split]))

    start_time = time.process_time()
    links = list(link_mentions(Linker(gazetteer, training_links, threshold=arguments.threshold), documents))
    print(f"Linked {len(links)} mentions in {time.process_time() - start_time:.2f} s of CPU time, set-up included")
    alternatives = collect_alternatives(gazetteer)
    counts: Counter[str] = Counter()
    for gold_id, predicted_id in links:
        counts.update(
            {measure: int(value) for measure, value in judge_link(gold_id, predicted_id, alternatives).items()}
        )
    for measure, count in counts.items():
        print(f"{measure:8}{count:5}{100 * count / len(links):7.2f}%")


if __name__ == "__main__":
    run_benchmark()
