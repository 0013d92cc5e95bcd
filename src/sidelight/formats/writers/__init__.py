"""Writers of annotated files. Each turns Documents into chunks of bytes."""

from sidelight.formats.writers.writing import OUTPUT_FORMATS, encode_documents, resolve_output_format, write_documents

__all__ = ["OUTPUT_FORMATS", "encode_documents", "resolve_output_format", "write_documents"]
