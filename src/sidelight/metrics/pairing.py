"""Pairing of gold documents with their predictions."""

from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sidelight.document import Document, Entity, Sentence
from sidelight.errors import InputError, SidelightError

DocumentPair = tuple[Document, Document]


def pair_documents(gold: Sequence[Document], predicted: Sequence[Document]) -> list[DocumentPair]:
    """Pair by id if every document has one, and in order otherwise.

    If the document counts differ, tokenised documents are split into sentences and paired in order, since only one
    of the two files may have document markers.
    """
    if len(gold) == len(predicted):
        if all(document.id is not None for document in (*gold, *predicted)):
            return _pair_by_id(gold, predicted)
        return list(zip(gold, predicted, strict=True))
    gold_sentences = [part for document in gold for part in _split_document(document)]
    predicted_sentences = [part for document in predicted for part in _split_document(document)]
    if len(gold_sentences) == len(predicted_sentences):
        return list(zip(gold_sentences, predicted_sentences, strict=True))
    raise SidelightError(
        f"The files differ in length: {_describe_length(gold, 'the gold file')} but "
        f"{_describe_length(predicted, 'the predicted file')}. Give one prediction for each gold document."
    )


def _describe_length(documents: Sequence[Document], role: str) -> str:
    name = f"{role} {documents[0].source}" if documents else role
    sentence_count = sum(len(document.sentences) for document in documents if document.is_tokenised)
    sentences = f" ({sentence_count:,} sentences)" if sentence_count > len(documents) else ""
    return f"{name} has {len(documents):,} document{'' if len(documents) == 1 else 's'}{sentences}"


def _pair_by_id(gold: Sequence[Document], predicted: Sequence[Document]) -> list[DocumentPair]:
    """Pair documents with equal ids. Among repeats of an id, equal texts pair first and the rest in order."""
    by_id_and_text: defaultdict[tuple[str | None, str], deque[int]] = defaultdict(deque)
    for index, document in enumerate(predicted):
        by_id_and_text[document.id, document.text].append(index)
    indices = [queue.popleft() if (queue := by_id_and_text[item.id, item.text]) else None for item in gold]

    by_id: defaultdict[str | None, deque[int]] = defaultdict(deque)
    for index in sorted(index for queue in by_id_and_text.values() for index in queue):
        by_id[predicted[index].id].append(index)
    pairs = []
    for document, matched_index in zip(gold, indices, strict=True):
        if matched_index is None and not by_id[document.id]:
            raise InputError(
                document.source,
                document.line,
                f"the document with id {document.id!r} has no prediction in {predicted[0].source}. "
                "Use the same ids in both files, or remove them from one to pair the documents in order.",
            )
        pairs.append((document, predicted[by_id[document.id].popleft() if matched_index is None else matched_index]))
    return pairs


def _split_document(document: Document) -> Iterator[Document]:
    """Yield one document per given sentence. An entity belongs to the sentence in which it starts."""
    if not document.is_tokenised or len(document.sentences) < 2:
        yield document
        return
    starts = [sentence.start for sentence in document.sentences]
    entities: list[list[Entity]] = [[] for _ in starts]
    for entity in document.entities:
        index = max(bisect_right(starts, entity.start) - 1, 0)
        entities[index].append(replace(entity, start=entity.start - starts[index], end=entity.end - starts[index]))
    for sentence, offset, sentence_entities in zip(document.sentences, starts, entities, strict=True):
        word_spans = tuple((start - offset, end - offset) for start, end in sentence.word_spans)
        sentences = (Sentence(sentence.text, word_spans),)
        yield replace(document, text=sentence.text, entities=tuple(sentence_entities), sentences=sentences)
