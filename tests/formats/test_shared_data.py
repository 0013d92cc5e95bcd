import json
from itertools import islice

import pytest
from seqeval.metrics.sequence_labeling import get_entities

from sidelight.errors import InputError
from sidelight.formats import read_documents
from sidelight.formats.writers import OUTPUT_FORMATS, write_documents

ERROR_PATTERNS = {
    "missing-tag.conll": "missing-tag.conll, line 3",
    "integer-tags.jsonl": "tags are numbers.*--label-map",
    "span-past-end.jsonl": "span-past-end.jsonl, line 2",
}
# Documents, sentences and entities.
EXPECTED_COUNTS = {
    "datasets/ncbi/test.tsv": (940, 940, 960),
    "datasets/wnut17/wnut17train.conll": (3394, 3394, 1975),
    "datasets/wnut17-web/test.txt": (1287, 1287, 1079),
    "datasets/conllpp/conllpp_train.txt": (946, 14041, 23499),
    "datasets/ja-wikipedia/ner.json": (5343, 0, 13185),
    "datasets/ncbi-pubtator/NCBItrainset_corpus.txt": (593, 0, 5145),
    "samples/brat": (3, 0, 48),
    "samples/conllu/ja_gsd-ud-dev.ne.conllu": (60, 60, 86),
    "samples/prodigy/fashion_brands.jsonl": (60, 0, 39),
    "samples/uner/en_ewt-ud-dev.iob2": (318, 2001, 966),
}


def list_mentions(documents):
    return [[("".join(entity.text.split()), entity.label) for entity in document.entities] for document in documents]


def test_cases(shared_directory):
    cases = json.loads((shared_directory / "cases/annotated.expected.json").read_text(encoding="utf-8"))
    for name, expected in cases.items():
        documents = read_documents(shared_directory / "cases/annotated" / name)
        if "error" in expected:
            with pytest.raises(InputError, match=ERROR_PATTERNS[name]):
                list(documents)
        else:
            entities = [[entity.text, entity.label] for document in documents for entity in document.entities]
            assert entities == expected["entities"], name


@pytest.mark.parametrize("name", EXPECTED_COUNTS)
def test_counts(shared_directory, name):
    documents = list(read_documents(shared_directory / name))
    sentence_count = sum(len(document.sentences) for document in documents)
    entity_count = sum(len(document.entities) for document in documents)
    assert (len(documents), sentence_count, entity_count) == EXPECTED_COUNTS[name]


@pytest.mark.parametrize("name", EXPECTED_COUNTS)
def test_round_trip_through_each_writer(shared_directory, tmp_path, name):
    pytest.importorskip("spacy")
    documents = list(islice(read_documents(shared_directory / name), 20))
    for format_name in OUTPUT_FORMATS:
        write_documents(documents, tmp_path / "output", format_name)
        assert list_mentions(read_documents(tmp_path / "output")) == list_mentions(documents), format_name


@pytest.mark.parametrize("name", ["mic-cis.txt", "spinningbytes.txt"])
def test_ill_formed_submissions_decode_as_in_seqeval(shared_directory, name):
    path = shared_directory / "samples/wnut17-submissions" / name
    blocks = path.read_text(encoding="utf-8").strip().split("\n\n")
    expected = [get_entities([line.split()[-1] for line in block.split("\n")]) for block in blocks]
    for document, entities in zip(read_documents(path), expected, strict=True):
        spans = document.sentences[0].word_spans
        expected_spans = [(spans[first][0], spans[last][1], label) for label, first, last in entities]
        assert [(entity.start, entity.end, entity.label) for entity in document.entities] == expected_spans
