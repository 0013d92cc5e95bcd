"""The `demo` command."""

from pathlib import Path
from typing import Annotated, Optional

import typer

from sidelight.cli.model_options import DeviceOption, PrecisionOption
from sidelight.document import Document


def run_demo(
    output: Annotated[
        Optional[Path], typer.Option(help="Keep the model in this directory.", show_default=False)
    ] = None,
    device: DeviceOption = "auto",
    precision: PrecisionOption = "auto",
) -> None:
    """Train a small tagger on bundled data, and compare it with and without retrieval."""
    from sidelight.demo import train_and_compare
    from sidelight.metrics import score_documents

    result = train_and_compare(output, device, precision)
    typer.echo("\nThe training data has none of these fictional names. Only the corpus says what they are.")
    for gold, retrieved, plain in zip(result.gold, result.with_retrieval, result.without_retrieval, strict=True):
        typer.secho(f"\n{gold.text}", bold=True)
        typer.echo(f"  without retrieval  {_format_entities(plain, gold)}")
        typer.echo(f"  with retrieval     {_format_entities(retrieved, gold)}")
        for context in retrieved.sentences[0].contexts:
            typer.secho(f"    corpus line {context.line}: {context.text}", dim=True)
    plain_f1, retrieved_f1 = (
        100 * score_documents(result.gold, documents).micro.f1
        for documents in (result.without_retrieval, result.with_retrieval)
    )
    typer.echo(f"\nF1 on these sentences: {plain_f1:.0f} without retrieval, {retrieved_f1:.0f} with it.")
    typer.echo("With your own data: sidelight train TRAIN --corpus TEXT --output MODEL")


def _format_entities(predicted: Document, gold: Document) -> str:
    expected = {(entity.text, entity.label) for entity in gold.entities}
    descriptions = []
    for entity in predicted.entities:
        verdict, color = ("correct", "green") if (entity.text, entity.label) in expected else ("wrong", "red")
        descriptions.append(typer.style(f"{entity.text}: {entity.label} {entity.score:.2f} ({verdict})", fg=color))
    return ", ".join(descriptions) or "no entity"
