"""Print how many entities are the same when documents are tagged together and one at a time."""

import argparse
from itertools import islice

import sidelight


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("file", help="an annotated file")
    parser.add_argument("--count", type=int, help="number of documents; default: all")
    parser.add_argument("--precision", default="auto")
    arguments = parser.parse_args()
    tagger = sidelight.load_tagger(arguments.model, precision=arguments.precision)
    documents = list(islice(sidelight.read_documents(arguments.file), arguments.count))
    separate = [result for document in documents for result in tagger.tag_documents([document])]
    together = list(tagger.tag_documents(documents))
    counts = sidelight.score_documents(separate, together).micro
    print(f"{counts.correct_count} of {counts.gold_count} entities are the same; F1 {100 * counts.f1:.2f}")
    equal_count = sum(first.entities == second.entities for first, second in zip(separate, together, strict=True))
    print(f"{equal_count} of {len(documents)} documents also have the same scores, in {tagger.precision}")


if __name__ == "__main__":
    run_benchmark()
