"""Tables of scores on standard output."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from sidelight.document import Entity
from sidelight.errors import format_location
from sidelight.metrics import Counts, MacroAverage, Scores
from sidelight.rendering.escaping import escape_control_characters

if TYPE_CHECKING:
    from sidelight.evaluation import Evaluation, TaggingError

# In a pipe, rows are never wrapped, so that each stays one line for tools such as grep.
PIPE_WIDTH = 100_000
SCORE_HEADINGS = ("precision", "recall", "F1", "gold", "predicted", "correct")


def print_table(
    headings: Sequence[str], sections: Iterable[Iterable[Sequence[str]]], text_column_count: int = 1
) -> None:
    """Print rows in ruled sections. The columns after the first `text_column_count` are right-aligned."""
    columns = [
        Column(heading, justify="left" if index < text_column_count else "right", overflow="fold")
        for index, heading in enumerate(headings)
    ]
    is_terminal = sys.stdout.isatty()
    table = Table(*columns, box=box.HORIZONTALS if is_terminal else None, show_edge=False, pad_edge=False)
    for rows in sections:
        for row in rows:
            table.add_row(*(Text(escape_control_characters(cell)) for cell in row))
        table.add_section()
    Console(file=sys.stdout, width=None if is_terminal else PIPE_WIDTH, highlight=False).print(table)


def format_score_row(name: str, scores: Counts | MacroAverage) -> list[str]:
    """Return `name`, the scores as percentages, and the counts if there are any."""
    cells = [name, *(f"{100 * value:.2f}" for value in (scores.precision, scores.recall, scores.f1))]
    if isinstance(scores, Counts):
        cells += [f"{count:,}" for count in (scores.gold_count, scores.predicted_count, scores.correct_count)]
    return cells


def print_scores(scores: Scores) -> None:
    label_rows = [format_score_row(label, counts) for label, counts in scores.labels.items()]
    average_rows = [format_score_row("micro", scores.micro), format_score_row("macro", scores.macro)]
    print_table(("label", *SCORE_HEADINGS), [label_rows, average_rows])


def _format_entity(entity: Entity | None) -> str:
    return f"{entity.text} ({entity.label})" if entity else "-"


def _print_errors(errors: Iterable["TaggingError"], kinds: Iterable[str]) -> None:
    rows: dict[str, list[list[str]]] = {kind: [] for kind in kinds}
    for error in errors:
        entities = [_format_entity(error.gold), _format_entity(error.predicted)]
        location = format_location(error.source, error.line)
        rows[error.kind].append([error.kind.replace("_", " "), location, *entities, " ".join(error.excerpt.split())])
    headings = ("error", "document", "gold", "predicted", "excerpt")
    print_table(headings, rows.values(), text_column_count=len(headings))


def print_evaluation(evaluation: "Evaluation", include_errors: bool) -> None:
    """Print the errors if they are requested, and the scores after them, where they stay on the screen."""
    if include_errors and evaluation.errors:
        _print_errors(evaluation.errors, evaluation.error_counts)
        sys.stdout.write("\n")
    print_scores(evaluation.scores)
    if evaluation.seen and evaluation.unseen:
        sys.stdout.write("\n")
        rows = [format_score_row("seen", evaluation.seen.micro), format_score_row("unseen", evaluation.unseen.micro)]
        print_table(("mentions", *SCORE_HEADINGS), [rows])
    counts = ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in evaluation.error_counts.items())
    hint = " --errors lists them." if evaluation.errors and not include_errors else ""
    sys.stdout.write(f"\nErrors: {counts}.{hint}\n")
    if linking := evaluation.linking:
        sys.stdout.write(
            f"Linking accuracy: {100 * linking.accuracy:.2f} ({linking.correct_count:,} of the {linking.found_count:,} "
            f"entities found; {linking.gold_count:,} gold entities have an identifier).\n"
        )
