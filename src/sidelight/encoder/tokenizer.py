"""Subword tokenizers behind one interface, with or without native offsets."""

import unicodedata
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import regex
from tokenizers import BertWordPieceTokenizer, Tokenizer
from tokenizers.models import WordPiece

from sidelight.artifacts.manifest import read_json
from sidelight.errors import SidelightError

_SURROGATE = regex.compile(r"\p{Surrogate}")
_UNKNOWN_TOKENS = ("[UNK]", "<unk>")


class SubwordTokenizer(ABC):
    """Attributes `prefix_ids` and `suffix_ids` are the special tokens before and after a sequence."""

    prefix_ids: list[int]
    suffix_ids: list[int]
    unknown_id: int | None

    @abstractmethod
    def encode_texts(self, texts: list[str]) -> list[list[int]]:
        """Return the subword ids of each text as it would be encoded after a space, without special tokens."""

    @abstractmethod
    def encode_with_offsets(self, text: str) -> tuple[list[int], list[int]]:
        """Return the subword ids of `text`, which has no spaces, and the offset at which each subword starts."""

    def _find_special_ids(self, plain_ids: list[int], wrapped_ids: list[int]) -> None:
        start = next(index for index in range(len(wrapped_ids)) if wrapped_ids[index:][: len(plain_ids)] == plain_ids)
        self.prefix_ids, self.suffix_ids = wrapped_ids[:start], wrapped_ids[start + len(plain_ids) :]


class FastTokenizer(SubwordTokenizer):
    def __init__(self, backend: Tokenizer) -> None:
        backend.no_padding()
        backend.no_truncation()
        self._find_special_ids(backend.encode("a", add_special_tokens=False).ids, backend.encode("a").ids)
        backend.encode_special_tokens = True  # "[SEP]" in a user's text is ordinary text.
        self._backend = backend
        self.unknown_id = next((id_ for id_ in map(backend.token_to_id, _UNKNOWN_TOKENS) if id_ is not None), None)
        is_byte_level = backend.encode(" a", add_special_tokens=False).tokens[0].startswith("Ġ")
        self._space = " " if is_byte_level else ""

    def encode_texts(self, texts: list[str]) -> list[list[int]]:
        inputs = [self._space + _SURROGATE.sub("\ufffd", text) for text in texts]
        return [encoding.ids for encoding in self._backend.encode_batch(inputs, add_special_tokens=False)]

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[int]]:
        encoding = self._backend.encode(self._space + _SURROGATE.sub("\ufffd", text), add_special_tokens=False)
        return encoding.ids, [max(0, start - len(self._space)) for start, _ in encoding.offsets]


class SlowTokenizer(SubwordTokenizer):
    """A Python tokenizer of transformers, such as Japanese BERT's. It gives no offsets, so they are recovered."""

    def __init__(self, backend: Any) -> None:
        self._backend = backend
        self.unknown_id = backend.unk_token_id
        self._find_special_ids(backend.encode("a", add_special_tokens=False), backend.encode("a"))

    def _split_text(self, text: str) -> list[str]:
        return self._backend.tokenize(_SURROGATE.sub("\ufffd", text).replace("\0", " "), split_special_tokens=True)

    def encode_texts(self, texts: list[str]) -> list[list[int]]:
        return [self._backend.convert_tokens_to_ids(self._split_text(text)) for text in texts]

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[int]]:
        tokens = self._split_text(text)
        normalized_characters = [_normalize_for_alignment(character) for character in text]
        normalized_text = "".join(normalized_characters)
        source_offsets = [index for index, part in enumerate(normalized_characters) for _ in part] + [len(text) - 1]
        cursor, starts = 0, []
        for token in tokens:
            piece = _normalize_for_alignment(token.removeprefix("##").removeprefix("▁").removesuffix("@@"))
            index = -1 if token == self._backend.unk_token else normalized_text.find(piece, cursor)
            start, length = (index, len(piece)) if index >= 0 else (cursor, 1)
            starts.append(source_offsets[start])
            cursor = min(start + length, len(normalized_text))
        return self._backend.convert_tokens_to_ids(tokens), starts


def _normalize_for_alignment(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def load_tokenizer(directory: Path) -> SubwordTokenizer:
    """Load the tokenizer of a checkpoint. transformers takes seconds to import, so only other cases use it."""
    config_path = directory / "tokenizer_config.json"
    config = read_json(config_path) if config_path.exists() else {}
    model_config = read_json(directory / "config.json")
    class_name = config.get("tokenizer_class") or model_config.get("tokenizer_class") or model_config.get("model_type")
    try:
        if (directory / "tokenizer.json").exists() and class_name != "BertJapaneseTokenizer":
            return FastTokenizer(Tokenizer.from_file(str(directory / "tokenizer.json")))
        if class_name in ("bert", "distilbert", "BertTokenizer", "DistilBertTokenizer"):
            word_pieces = BertWordPieceTokenizer(
                WordPiece.read_file(str(directory / "vocab.txt")),
                lowercase=config.get("do_lower_case", True),
                strip_accents=config.get("strip_accents"),
                handle_chinese_chars=config.get("tokenize_chinese_chars", True),
            )
            return FastTokenizer(Tokenizer.from_str(word_pieces.to_str()))
        from transformers import AutoTokenizer

        backend = AutoTokenizer.from_pretrained(directory, local_files_only=True, trust_remote_code=False)
    except ImportError as error:
        raise SidelightError(
            f"The tokenizer in {directory} needs another package. For Japanese BERT, install the `japanese` extra "
            f'(pip install ".[japanese]"). Cause: {str(error).strip().splitlines()[0]}'
        ) from error
    except Exception as error:  # The tokenizers library raises the base class.
        raise SidelightError(
            f"The tokenizer in {directory} cannot be loaded ({str(error)[:200]}). Choose another checkpoint."
        ) from error
    return FastTokenizer(backend.backend_tokenizer) if backend.is_fast else SlowTokenizer(backend)
