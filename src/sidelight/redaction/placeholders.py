"""The text that replaces a mention."""

import re
from collections import Counter
from collections.abc import Iterable

from sidelight.document import Entity
from sidelight.redaction.mentions import Mention
from sidelight.redaction.settings import RedactionSettings
from sidelight.redaction.terms import compute_name_key

MASK = "█████"  # Its length is fixed, because a name's length can identify it.
_PSEUDONYM = re.compile(r"\[[^\[\]]+_\d+\]")


class Placeholders:
    """The placeholders of one document. A pseudonym that `document_text` already holds is not assigned."""

    def __init__(self, settings: RedactionSettings, document_text: str) -> None:
        self._settings = settings
        self._reserved_pseudonyms = set(_PSEUDONYM.findall(document_text))
        self._pseudonyms: dict[str, tuple[str, str]] = {}
        self._last_numbers: Counter[str] = Counter()

    def replace_mentions(self, text: str, mentions: Iterable[Mention]) -> tuple[str, tuple[Entity, ...]]:
        """Return the new text and its placeholders as entities. `mentions` are sorted and do not overlap."""
        pieces: list[str] = []
        entities = []
        input_offset = output_offset = 0
        for mention in mentions:
            placeholder, label = self._get_placeholder(mention)
            pieces += [text[input_offset : mention.start], placeholder]
            start = output_offset + mention.start - input_offset
            input_offset, output_offset = mention.end, start + len(placeholder)
            entities.append(Entity(start, output_offset, placeholder, label))
        return "".join([*pieces, text[input_offset:]]), tuple(entities)

    def _get_placeholder(self, mention: Mention) -> tuple[str, str]:
        """Return the placeholder and its label. A pseudonym keeps the label of the name's first mention."""
        label = self._settings.label_names.get(mention.label, mention.label)
        if self._settings.style != "pseudonym":
            return MASK if self._settings.style == "mask" else f"[{label}]", label
        key = compute_name_key(mention.name)
        while key not in self._pseudonyms:
            self._last_numbers[label] += 1
            if (pseudonym := f"[{label}_{self._last_numbers[label]}]") not in self._reserved_pseudonyms:
                self._pseudonyms[key] = pseudonym, label
        return self._pseudonyms[key]
