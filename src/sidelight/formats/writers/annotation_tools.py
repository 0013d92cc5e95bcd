"""Files that doccano and Label Studio import."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from sidelight.document import Document, Entity
from sidelight.formats.findings import FindingLog
from sidelight.formats.records import merge_fields, serialise_record


def format_doccano(documents: Iterable[Document], finding_log: FindingLog) -> Iterator[str]:
    for document in documents:
        _count_identifiers(document, finding_log)
        spans = [[entity.start, entity.end, entity.label] for entity in document.entities]
        yield serialise_record(merge_fields({**_build_data(document), "label": spans}, document)) + "\n"


def format_label_studio(documents: Iterable[Document], finding_log: FindingLog, is_gold: bool | None) -> Iterator[str]:
    """Yield a JSON array of tasks with `predictions`. Gold entities are also written as `annotations`.

    If `is_gold` is None, the documents are gold if the first entity has no score.
    """
    if is_gold is None:
        documents, first_entity = _peek_entity(iter(documents))
        is_gold = first_entity is not None and first_entity.score is None
    prefix = "[\n"
    for document in documents:
        _count_identifiers(document, finding_log)
        regions = [_build_region(entity, number) for number, entity in enumerate(document.entities, 1)]
        task = {
            "data": merge_fields(_build_data(document), document),
            "predictions": [{"model_version": "sidelight", "result": regions}],
            **({"annotations": [{"result": regions}]} if is_gold else {}),
        }
        yield prefix + serialise_record(task)
        prefix = ",\n"
    yield "[]\n" if prefix == "[\n" else "\n]\n"


def _peek_entity(documents: Iterator[Document]) -> tuple[Iterator[Document], Entity | None]:
    consumed = []
    for document in documents:
        consumed.append(document)
        if document.entities:
            return chain(consumed, documents), document.entities[0]
    return iter(consumed), None


def _build_data(document: Document) -> dict[str, Any]:
    return {"text": document.text} if document.id is None else {"id": document.id, "text": document.text}


def _build_region(entity: Entity, number: int) -> dict[str, Any]:
    value = {"start": entity.start, "end": entity.end, "text": entity.text, "labels": [entity.label]}
    region: dict[str, Any] = {
        "id": f"e{number}",
        "from_name": "label",
        "to_name": "text",
        "type": "labels",
        "value": value,
    }
    return region if entity.score is None else {**region, "score": entity.score}


def _count_identifiers(document: Document, finding_log: FindingLog) -> None:
    for entity in document.entities:
        if entity.kb_id is not None:
            finding_log.add_finding(
                "omitted entity identifiers, which the format cannot hold", document.source, document.line
            )
