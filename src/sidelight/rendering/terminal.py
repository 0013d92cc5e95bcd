"""Coloured text for a terminal."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from rich.text import Text

from sidelight.document import Document, Sentence
from sidelight.rendering.escaping import escape_control_characters
from sidelight.rendering.highlights import format_context, split_at_entities

LABEL_COLORS = ("cyan", "green", "magenta", "yellow", "blue", "red")


class TerminalRenderer:
    """Builds `Text` objects, in which rich interprets no markup."""

    def __init__(self, labels: Sequence[str], include_contexts: bool = False) -> None:
        self._colors = dict(zip(labels, cycle(LABEL_COLORS)))
        self._include_contexts = include_contexts

    def render_lines(self, document: Document) -> Iterator[Text]:
        """Yield the document's id, and then one line per sentence and per context."""
        yield Text(escape_control_characters(f"# {document.id}"), style="dim")
        for sentence in document.sentences:
            yield self._render_sentence(document, sentence)
            for context in sentence.contexts if self._include_contexts else ():
                yield Text(f"    context: {_escape_line(format_context(context))}", style="dim")

    def _render_sentence(self, document: Document, sentence: Sentence) -> Text:
        line = Text()
        for text, entity in split_at_entities(document, sentence.start, sentence.end):
            if entity is None:
                line.append(_escape_line(text))
                continue
            color = self._colors.get(entity.label, LABEL_COLORS[0])
            description = f"{entity.label} {entity.kb_id}" if entity.kb_id else entity.label
            line.append(f"[{_escape_line(text)}", style=f"bold {color}")
            line.append(f" {_escape_line(description)}]", style=color)
        return line


def _escape_line(text: str) -> str:
    return escape_control_characters(text.replace("\r\n", " ").replace("\n", " "))
