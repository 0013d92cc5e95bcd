"""A self-contained HTML page of highlighted entities."""

from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sidelight.document import Document
from sidelight.rendering.highlights import format_context, split_at_entities

GOLDEN_ANGLE_DEGREES = 137  # Successive multiples give well-separated hues for any number of labels.


class HtmlRenderer:
    def __init__(self, labels: Sequence[str], include_contexts: bool = False) -> None:
        environment = Environment(
            loader=PackageLoader("sidelight.rendering", "templates"),
            autoescape=True,
            trim_blocks=True,
            undefined=StrictUndefined,
        )
        hues = {label: (200 + index * GOLDEN_ANGLE_DEGREES) % 360 for index, label in enumerate(labels)}
        template = environment.get_template("page.html.jinja")
        self._macros: Any = template.make_module({"hues": hues, "format_context": format_context})
        self._include_contexts = include_contexts

    def render_header(self) -> str:
        return str(self._macros.render_header())

    def render_document(self, document: Document) -> str:
        pieces = split_at_entities(document, 0, len(document.text))
        sentences = [sentence for sentence in document.sentences if sentence.contexts and self._include_contexts]
        return str(self._macros.render_document(document, pieces, sentences))

    def render_footer(self) -> str:
        return str(self._macros.render_footer())
