"""The bodies of requests and replies, from which the OpenAPI document is generated."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from sidelight.document import MAX_LABEL_COUNT
from sidelight.integrations.server.settings import MAX_REQUEST_TEXTS
from sidelight.redaction.settings import DEFAULT_THRESHOLD, Style

Probability = Annotated[float, Field(ge=0, le=1)]


class TextsRequest(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    texts: list[str] = Field(
        max_length=MAX_REQUEST_TEXTS, description="Each text is one document.", examples=[["Maria flew to Lisbon."]]
    )
    labels: Annotated[list[str], Field(min_length=1, max_length=MAX_LABEL_COUNT)] | None = Field(
        None, description="Only these labels. The default is all of the model's."
    )


class TagRequest(TextsRequest):
    threshold: Probability | None = Field(None, description="Only entities with at least this probability.")
    retrieval: bool = Field(True, description="Whether to retrieve contexts from the corpus.")
    include_contexts: bool = Field(False, description="Whether to return the contexts. The operator must enable this.")


class RedactRequest(TextsRequest):
    threshold: Probability = Field(DEFAULT_THRESHOLD, description="Remove each word with at least this probability.")
    style: Style = "pseudonym"


class SpanRecord(BaseModel):
    """Offsets are code points into the document's text, end exclusive."""

    start: int
    end: int
    text: str


class EntityRecord(SpanRecord):
    label: str
    score: float | None = Field(None, description="The entity's probability. A placeholder has none.")
    kb_id: str | None = Field(None, description="Present if the entity is linked.")


class ContextRecord(SpanRecord):
    """`start` and `end` delimit the sentence for which the passage `text` was retrieved."""

    source: str | None
    line: int | None


class DocumentRecord(BaseModel):
    id: str
    text: str
    entities: list[EntityRecord]
    contexts: list[ContextRecord] | None = None


class DocumentsReply(BaseModel):
    documents: list[DocumentRecord]


class HealthReply(BaseModel):
    status: Literal["ok"] = "ok"
    reload_count: int = Field(description="The number of times that a changed gazetteer or corpus was loaded.")
    is_stale: bool = Field(description="Whether the latest change could not be loaded, so earlier data is in use.")


class ErrorReply(BaseModel):
    detail: str = Field(description="The cause and the remedy. It never quotes a text.")
