"""Text to tag or to retrieve from, in any supported format."""

from sidelight.formats.raw.documents import read_file_documents, read_given_texts, read_text_documents
from sidelight.formats.raw.input_files import list_input_files
from sidelight.formats.raw.passages import read_passages

__all__ = ["list_input_files", "read_file_documents", "read_given_texts", "read_passages", "read_text_documents"]
