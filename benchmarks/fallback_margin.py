"""Print int8's entity agreement with fp32, and the share of words that are computed again, for several margins."""

import argparse
from itertools import islice

import numpy as np

import sidelight
from sidelight.inference.decoding import find_best_spans
from sidelight.network.lattice import compute_margins

MARGINS = (0, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3)


def run_benchmark() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("file", help="an annotated file")
    parser.add_argument("--count", type=int, help="number of documents; default: all")
    arguments = parser.parse_args()
    reference, tagger = (sidelight.load_tagger(arguments.model, precision=name) for name in ("fp32", "int8"))
    default_margin, tagger.predictor.fallback_margin = tagger.predictor.fallback_margin, 0
    builder, crf = tagger.model.feature_builder, tagger.model.network.crf
    documents = builder.prepare_documents(islice(sidelight.read_documents(arguments.file), arguments.count))
    sentences = [builder.build_features(sentence) for document in documents for sentence in document.sentences]
    sentences = [sentence for sentence in sentences if sentence.text.words]
    lengths = np.array([len(sentence.text.words) for sentence in sentences])
    exact, approximate = reference.compute_emissions(sentences), tagger.compute_emissions(sentences)
    word_margins = compute_margins(approximate, crf.get_legal_transitions(), lengths)
    sentence_margins = np.minimum.reduceat(word_margins, np.cumsum(lengths) - lengths)

    def find_entities(emissions: np.ndarray) -> set:
        return {(index, span) for index, spans in enumerate(find_best_spans(emissions, lengths, crf)) for span in spans}

    expected = find_entities(exact)
    print(f"{len(sentences)} sentences, {len(expected)} entities; RMS error {np.std(approximate - exact):.3f}")
    for margin in sorted([*MARGINS, default_margin]):
        is_recomputed = np.repeat(sentence_margins < margin, lengths)
        actual = find_entities(np.where(is_recomputed[:, None], exact, approximate))
        agreement = 2 * len(actual & expected) / (len(actual) + len(expected))
        note = " (default)" if margin == default_margin else ""
        print(f"margin {margin:.3f}  agreement {agreement:.2%}  computed again {is_recomputed.mean():.1%}{note}")


if __name__ == "__main__":
    run_benchmark()
