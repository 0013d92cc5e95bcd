"""Label Studio's JSON and JSON-MIN exports."""

from typing import Any

from sidelight.document import Document
from sidelight.formats.findings import quote_value
from sidelight.formats.json_records.fields import TEXT_FIELDS, find_field, get_document_id, parse_span
from sidelight.formats.read_state import ReadState
from sidelight.formats.spans import Annotation, convert_utf16_offsets, resolve_annotations


def is_label_studio_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and not isinstance(record.get("text"), str)


def is_minimal_task(record: dict[str, Any]) -> bool:
    """Return whether `record` is a row of JSON-MIN, which has one row for each annotation."""
    return "annotation_id" in record and "annotator" in record and "entities" not in record


def read_task(task: dict[str, Any], line: int, state: ReadState) -> Document | None:
    """Return the task's gold annotation, or None if it has none."""
    regions: list[dict[str, Any]] = []
    if state.require_annotations:
        annotation = _choose_annotation(task, line, state)
        if annotation is None:
            return None
        regions = _select_regions(annotation, line, state)
    annotations = [parse_span(region["value"], line, state) for region in regions]
    data = task["data"]
    text_key = _find_text_key(data, regions, annotations, line, state)
    text = data[text_key]
    entities = resolve_annotations(text, convert_utf16_offsets(text, annotations, state), state)
    fields = {key: value for key, value in data.items() if key != text_key}
    document_id = get_document_id(task) or get_document_id(data)
    return Document(text, entities, document_id, fields=fields, source=state.source, line=line)


def _get_objects(record: dict[str, Any], key: str, line: int, state: ReadState) -> list[dict[str, Any]]:
    items = record.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise state.build_error(line, f"{key!r} is not a list of objects. Export the project as JSON again.")
    return items


def _choose_annotation(task: dict[str, Any], line: int, state: ReadState) -> dict[str, Any] | None:
    """Return the annotation marked as ground truth or else the last updated one, ignoring cancelled ones."""
    annotations = _get_objects(task, "annotations", line, state) or _get_objects(task, "completions", line, state)
    submitted = [item for item in annotations if not (item.get("was_cancelled") or item.get("skipped"))]
    if not submitted:
        reason = "cancelled" if annotations else "only predicted" if task.get("predictions") else "unlabelled"
        state.add_finding(f"skipped tasks that are {reason}", line)
        return None
    if len(submitted) > 1:
        state.add_finding("tasks with several annotations, of which the ground truth or the latest was read", line)
    return max(
        reversed(submitted),
        key=lambda item: (bool(item.get("ground_truth")), str(item.get("updated_at") or item.get("created_at") or "")),
    )


def _select_regions(annotation: dict[str, Any], line: int, state: ReadState) -> list[dict[str, Any]]:
    regions = []
    for result in _get_objects(annotation, "result", line, state):
        is_span = isinstance(result.get("value"), dict)
        if result.get("type") in ("hypertextlabels", "paragraphlabels"):
            message = f"{result['type']} regions have no offsets into plain text. Annotate with a <Text> element."
            raise state.build_error(line, message)
        if is_span and result["value"].get("labels") and state.options.tag_column in (None, result.get("from_name")):
            regions.append(result)
        else:
            detail = f"type {quote_value(result.get('type'))}, from_name {quote_value(result.get('from_name'))}"
            state.add_finding("ignored results that are not entity spans", line, detail)
    return regions


def _find_text_key(
    data: dict[str, Any], regions: list[dict[str, Any]], annotations: list[Annotation], line: int, state: ReadState
) -> str:
    keys = [key for key, value in data.items() if isinstance(value, str)]
    if state.options.text_column:
        names = [state.options.text_column]
    else:
        matching_keys = [
            key
            for key in keys
            if annotations and all(data[key][item.start : item.end] == item.text for item in annotations)
        ]
        keys = matching_keys or keys
        target_names = [str(region.get("to_name")) for region in regions]
        names = keys if len(keys) == 1 else [*target_names, *TEXT_FIELDS, "ner"]
    if (key := find_field({key: data[key] for key in keys}, names, str)) is None:
        message = f"cannot tell which of the task's data fields {quote_value(list(data), 200)} is the text"
        raise state.build_error(line, f"{message}. Name it with --text-column.")
    return key
