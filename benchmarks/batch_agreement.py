"""Print how many entities are the same when documents are tagged together and one at a time."""

import argparse
from itertools import islice

import sidelight


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("file", help="an annotated file")
    parser.add_argument("--count", type=int, help="number of documents; default: all")
    parser.add_argument("--precision", default="fp32")
    arguments = parser.parse_args()
    tagger = sidelight.load_tagger(arguments.model, precision=arguments.precision)
    documents = list(islice(sidelight.read_documents(arguments.file), arguments.count))
    separate = [result for document in documents for result in tagger.tag_documents([document])]
    counts = sidelight.score_documents(separate, tagger.tag_documents(documents)).micro
    print(f"{counts.correct_count} of {counts.gold_count} entities are the same; F1 {100 * counts.f1:.2f}")


if __name__ == "__main__":
    run_benchmark()
