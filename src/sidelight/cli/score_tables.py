"""Tables of scores on standard output."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from sidelight.metrics import Counts, MacroAverage, Scores
from sidelight.rendering.escaping import escape_control_characters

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
