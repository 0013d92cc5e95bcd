"""Names under which tables and JSON records hold their text and id, in order of preference."""

TEXT_NAMES = (
    *("text", "content", "sentence", "document", "full_text", "body", "abstract", "passage", "contents", "tweet"),
    *("message", "comment", "review", "note", "description", "query", "本文", "テキスト", "文本"),
)
ID_NAMES = ("id", "document_id", "doc_id", "pmid")


def normalise_name(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())
