"""Replacement of the names in a text by masks, labels or pseudonyms."""

from sidelight.redaction.redactor import Redaction, redact_documents, redact_texts
from sidelight.redaction.settings import RedactionSettings

__all__ = ["Redaction", "RedactionSettings", "redact_documents", "redact_texts"]
