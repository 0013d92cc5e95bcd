import csv
import io
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

from sidelight.document import Context, Document, Entity
from sidelight.rendering.renderers import create_renderer
from sidelight.rendering.standard_output import write_standard_output
from sidelight.segmentation import Segmenter

LABELS = ["PER", '"><i>']


def build_document(text, *mentions, **values):
    entities = [Entity(text.index(name), text.index(name) + len(name), name, label, 0.5) for name, label in mentions]
    sentences = Segmenter().split_sentences(Document(text))
    contexts = (Context("<b>Ann</b> sings", "corpus.txt", 3),)
    return Document(
        text, tuple(entities), "d1", tuple(replace(item, contexts=contexts) for item in sentences), **values
    )


def render_file(name, document, include_contexts=False):
    renderer = create_renderer(Path(name), LABELS, list(document.fields), include_contexts)
    return renderer.render_header() + renderer.render_document(document) + renderer.render_footer()


def test_csv_has_a_bom_a_row_per_mention_and_no_formulas():
    document = build_document('=1+1, "Ann". Hi @Bo.', ("Ann", "PER"), ("@Bo", "PER"), fields={"label": "-x", "n": 2})
    content = render_file("a.CSV", document)
    assert list(csv.reader(io.StringIO(content))) == [
        ["\ufeffdocument_id", "sentence", "start", "end", "text", "label", "kb_id", "score", "input_label", "n"],
        ["d1", '\'=1+1, "Ann".', "7", "10", "Ann", "PER", "", "0.5", "'-x", "2"],
        ["d1", "Hi @Bo.", "16", "19", "'@Bo", "PER", "", "0.5", "'-x", "2"],
    ]


def test_csv_shows_an_excerpt_of_a_very_long_sentence():
    document = build_document("so " * 5000 + "Ann" + " so" * 5000, ("Ann", "PER"))
    (row,) = csv.DictReader(io.StringIO(render_file("a.tsv", document, include_contexts=True)), delimiter="\t")
    assert row["sentence"] == f"…{document.text[14_000:16_003]}…"
    assert row["contexts"] == "<b>Ann</b> sings (corpus.txt, line 3)"


class PageParser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tags, self.labels, self.text = set(), [], ""

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.labels += [value for name, value in attributes if name == "data-label"]

    def handle_data(self, data):
        self.text += data


def test_html_escapes_everything_and_keeps_the_text():
    document = build_document("<script>a()</script> Ann & <u>Bo\n left", ("Ann", "PER"), ("<u>Bo", LABELS[1]))
    parser = PageParser()
    parser.feed(render_file("a.html", document, include_contexts=True))
    assert parser.tags.isdisjoint({"script", "link", "u", "i", "b"})
    assert parser.labels == LABELS
    assert f"\n{document.text}\n" in parser.text
    assert "<b>Ann</b> sings (corpus.txt, line 3)" in parser.text


class TerminalStream(io.StringIO):
    def isatty(self):
        return True


def test_terminal_escapes_control_characters_and_markup(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    stream = TerminalStream()
    write_standard_output([build_document("[red]x[/] \x1b[2J :smile: Ann", ("Ann", "PER"))], stream, LABELS, True)
    assert "[red]x[/] \\x1b[2J :smile: \x1b[1;36m[Ann" in stream.getvalue()
    assert "corpus.txt, line 3" in stream.getvalue()
