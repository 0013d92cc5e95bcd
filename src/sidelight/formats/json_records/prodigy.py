"""The rule for which Prodigy tasks are gold."""

import re
from typing import Any

ANSWER_PATTERN = re.compile(r'"answer"\s*:\s*"(accept|reject|ignore)"')
_BINARY_VIEWS = ("ner", "spans", "classification", "choice", "text")


def is_prodigy_task(record: dict[str, Any]) -> bool:
    has_answer = record.get("answer") in ("accept", "reject", "ignore")
    return "entities" not in record and (has_answer or "_input_hash" in record or "_task_hash" in record)


def find_skip_reason(task: dict[str, Any]) -> str | None:
    """Return why the task's spans are not a complete, accepted annotation of its text, or None if they are."""
    answer, view = task.get("answer"), task.get("_view_id")
    if answer is None:
        return "only predicted" if task.get("spans") else "unlabelled"
    if answer != "accept":
        return "rejected or ignored"
    spans = task.get("spans")
    # Exports without a view id mark a binary question by the model's score in `meta`.
    is_scored = isinstance(task.get("meta"), dict) and "score" in task["meta"]
    if view in _BINARY_VIEWS or (view is None and is_scored and isinstance(spans, list) and len(spans) == 1):
        return "binary"
    return None
