"""Dev F1 by epoch, as the paper's Figures 2 and 3 show it."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import matplotlib
import matplotlib.figure
from matplotlib.ticker import MaxNLocator

from sidelight.experiments import paper
from sidelight.experiments.methods import METHOD_TITLES, format_method
from sidelight.experiments.summary import Summary
from sidelight.experiments.tables import group_scores

# The Okabe-Ito palette, which colour-blind readers can tell apart. A method keeps its style in every figure.
_COLORS = dict(zip(METHOD_TITLES, "#000000 #999999 #0072b2 #d55e00 #e69f00 #009e73 #cc79a7".split(), strict=True))
_MARKERS = dict(zip(METHOD_TITLES, "osv^<DP", strict=True))
_MAX_MARKED_POINTS = 20


@dataclass(frozen=True)
class Figure:
    caption: str
    svg: bytes


def draw_dev_curves(rows: list[Summary]) -> bytes:
    figure = matplotlib.figure.Figure(figsize=(8, 3.8), layout="constrained")
    axes = figure.add_subplot()
    for row in (row for row in rows if not row["is_tested_without_context"]):
        method, epochs = row["method"], range(1, len(row["dev_curve"]) + 1)
        middle, low, high = ([100 * point[key] for point in row["dev_curve"]] for key in ("median", "min", "max"))
        marker = _MARKERS[method] if len(epochs) <= _MAX_MARKED_POINTS else None
        axes.plot(epochs, middle, color=_COLORS[method], marker=marker, label=format_method(method, row["alpha"]))
        axes.fill_between(epochs, low, high, color=_COLORS[method], alpha=0.12, linewidth=0)
    axes.set(xlabel="epoch", ylabel="dev F1")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "sidelight"}):  # Equal results then give equal files.
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return stream.getvalue()


def build_figures(study: Summary) -> Iterator[Figure]:
    number = paper.FIGURE_NUMBERS.get(study["paper_name"])
    for caption, rows in group_scores(study):
        yield Figure(f"Figure {number}: {caption}" if number else caption, draw_dev_curves(rows))
