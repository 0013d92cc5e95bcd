"""The `search` command."""

import json
import sys
from itertools import batched, chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Optional

import typer

from sidelight.cli import model_options, read_options
from sidelight.cli.model_options import RESEARCH_PANEL
from sidelight.errors import SidelightError
from sidelight.rendering.escaping import escape_control_characters

if TYPE_CHECKING:
    from sidelight.retrieval.corpus import Hit

_CHUNK_QUERIES = 1024


def run_search(
    index: Annotated[Path, typer.Argument(help="A directory that index wrote.", show_default=False)],
    file: Annotated[
        Optional[Path],
        typer.Argument(help="One query per line, or a dataset. - is standard input.", show_default=False),
    ] = None,
    texts: Annotated[
        Optional[list[str]], typer.Option("--text", help="A query. Repeatable.", show_default=False)
    ] = None,
    top_k: Annotated[int, typer.Option(min=1, help="Hits per query.")] = 5,
    retrieval: model_options.RetrievalOption = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Score every passage.", rich_help_panel=RESEARCH_PANEL)
    ] = False,
    lm_data: Annotated[
        Optional[Path],
        typer.Option(help="Text to train the language model on.", show_default=False, rich_help_panel=RESEARCH_PANEL),
    ] = None,
    alpha: model_options.AlphaOption = None,
    retrieval_encoder: model_options.RetrievalEncoderOption = None,
    layer: model_options.LayerOption = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of --retrieval random.", rich_help_panel=RESEARCH_PANEL)] = 0,
    format: read_options.FormatOption = None,
    tag_column: read_options.TagColumnOption = None,
    text_column: read_options.TextColumnOption = None,
    encoding: read_options.EncodingOption = "utf-8",
    label_map: read_options.LabelMapOption = None,
    data_directory: read_options.DataDirectoryOption = None,
    device: model_options.DeviceOption = "auto",
    precision: model_options.PrecisionOption = "auto",
    allow_pickle: model_options.AllowPickleOption = False,
) -> None:
    """Find the passages of an index that best match each query."""
    from sidelight.formats import ReadOptions
    from sidelight.formats.raw import list_input_files, read_passages
    from sidelight.retrieval.search import open_searcher

    if not (file or texts) and sys.stdin.isatty():
        raise SidelightError("There is no query. Give a FILE or --text.")
    options = read_options.build_read_options(format, tag_column, text_column, encoding, label_map)
    paths = [file] if file else [] if texts else [Path("-")]
    list_input_files(paths)
    language_model_passages = read_passages([lm_data], ReadOptions(encoding=encoding)) if lm_data else ()
    searcher = open_searcher(
        index,
        retrieval=retrieval or "auto",
        language_model_texts=[passage.text for passage in language_model_passages],
        alpha=alpha,
        exact=exact,
        retrieval_encoder=retrieval_encoder,
        layer=layer,
        seed=seed,
        device=device,
        precision=precision,
        allow_pickle=allow_pickle,
    )
    queries = chain(texts or (), (passage.text for passage in read_passages(paths, options, split_long=False)))
    format_result = _format_text if sys.stdout.isatty() else _format_json
    for chunk in batched(queries, _CHUNK_QUERIES):
        for query, hits in zip(chunk, searcher.find_hits(chunk, top_k), strict=True):
            sys.stdout.write(format_result(query, hits) + "\n")


def _format_json(query: str, hits: list["Hit"]) -> str:
    from dataclasses import asdict

    records = [{key: value for key, value in asdict(hit).items() if value is not None} for hit in hits]
    return json.dumps({"text": query, "hits": records}, ensure_ascii=False)


def _format_text(query: str, hits: list["Hit"]) -> str:
    lines = [typer.style(escape_control_characters(query), bold=True)]
    for hit in hits:
        origin = typer.style(escape_control_characters(f"{hit.source}:{hit.line}"), dim=True)
        lines.append(
            f"  {typer.style(f'{hit.score:7.3f}', fg='cyan')}  {escape_control_characters(hit.text)}  {origin}"
        )
    return "\n".join(lines if hits else [*lines, "  no hits"])
