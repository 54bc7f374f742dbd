"""The figures of `evaluate` and `tune`."""

import io
import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from numpy.typing import NDArray

from sparktopics.evaluation.agreement import Contingency
from sparktopics.evaluation.results import Evaluation, Tuning
from sparktopics.report.terminal import printable


@dataclass(frozen=True)
class CirclePlotConstants:
    """The sizes in the plot of expert classes against found groups."""

    #: The height of one table's panel. Larger gives many classes room, but fewer panels fit on a screen.
    panel_inches: float = 5.5
    #: The largest circle is as wide as a cell, within these bounds in points. A higher floor keeps the circles of a
    #: large table visible, but they overlap; a higher ceiling lets those of a small one cover its names.
    diameter_points: tuple[int, int] = (12, 60)
    #: An axis with more classes or groups than this names none. Higher names more, but they run into each other.
    max_names: int = 50
    #: Beyond this many names, their font is small. Higher keeps them legible for longer, but crowds them.
    max_large_names: int = 25
    #: A name is cut to this length. Longer tells similar names apart, but takes room from the panel.
    max_name_characters: int = 28


CIRCLE_PLOT = CirclePlotConstants()

_POINTS_PER_INCH = 72
_ON_DIAGONAL_COLOUR = "#1f6fb2"
_OFF_DIAGONAL_COLOUR = "#d9822b"
_CRITERION_TITLES = {
    "perplexity": "held-out perplexity (lower is better)",
    "coherence": "coherence, NPMI",
    "stability": "stability across seeds",
    "f": "F against the labels",
}


def svg_bytes(figure: Figure) -> bytes:
    """Return `figure` as SVG. Its text stays text, so the viewer's fonts draw the scripts that matplotlib's lack."""
    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(file, format="svg")
    return file.getvalue()


def plot_evaluation(evaluation: Evaluation) -> Figure:
    """Return a figure with a `draw_circles` panel for each contingency table of `evaluation`, two to a line."""
    lines = math.ceil(len(evaluation.rows) / 2)
    figure = Figure((2.5 * CIRCLE_PLOT.panel_inches, lines * CIRCLE_PLOT.panel_inches), layout="constrained")
    for number, (row, table) in enumerate(zip(evaluation.rows, evaluation.tables, strict=True), 1):
        axes = figure.add_subplot(lines, 2, number)
        draw_circles(axes, table)
        total = table.counts.sum() + table.unplaced.sum()
        axes.set(title=f"{row['grouping']}: {row['diagonal']:,} of {total:,} on the diagonal", ylabel=row["against"])
    return figure


def draw_circles(axes: Axes, table: Contingency) -> None:
    """Draw the expert classes of `table` against its found groups on `axes`, with a circle for each cell.

    A circle's area is its count. Matched classes and groups come first, in the same order, to make the diagonal.
    """
    matched_rows, matched_columns = table.matches
    rows = _matched_first(matched_rows, len(table.classes))
    columns = _matched_first(matched_columns, len(table.groups))
    counts = table.counts[np.ix_(rows, columns)]

    y, x = np.nonzero(counts)
    cell_points = _POINTS_PER_INCH * CIRCLE_PLOT.panel_inches / max(counts.shape)
    max_diameter = np.clip(cell_points, *CIRCLE_PLOT.diameter_points)
    areas = max_diameter**2 * counts[y, x] / counts.max(initial=1)
    colours = np.where(x == y, _ON_DIAGONAL_COLOUR, _OFF_DIAGONAL_COLOUR)
    axes.scatter(x, y, areas, colours, alpha=0.7, linewidths=0, clip_on=False)

    axes.set(xlabel="found", xlim=(-1, len(columns)), ylim=(-1, len(rows)))
    _name_ticks(axes.yaxis, [table.classes[row] for row in rows])
    _name_ticks(axes.xaxis, [table.groups[column] for column in columns])
    axes.spines[["top", "right"]].set_visible(False)


def _matched_first(matched: NDArray[np.integer], size: int) -> NDArray[np.integer]:
    """All the indices below `size`: those `matched`, in their order, and then the rest."""
    return np.concatenate([matched, np.setdiff1d(np.arange(size), matched)])


def _name_ticks(axis: Axis, names: list[Any]) -> None:
    if len(names) > CIRCLE_PLOT.max_names:
        names = []
    labels = [printable(str(name)[: CIRCLE_PLOT.max_name_characters]) for name in names]
    font_size = 8 if len(labels) <= CIRCLE_PLOT.max_large_names else 5
    axis.set_ticks(range(len(labels)), labels, fontsize=font_size, parse_math=False)


def plot_tuning(tuning: Tuning) -> Figure:
    """Return a figure with a panel for each criterion of `tuning`: each model's value by the number of topics."""
    criteria = tuning.criteria
    chosen = tuning.recommendation
    models = dict.fromkeys(row["model"] for row in tuning.rows)
    topic_counts = sorted({row["topics"] for row in tuning.rows})

    figure = Figure((3.6 * len(criteria) + 1, 3.4), layout="constrained")
    panels = figure.subplots(1, len(criteria), squeeze=False)[0]
    for axes, criterion in zip(panels, criteria, strict=True):
        for model in models:
            rows = [row for row in tuning.rows if row["model"] == model]
            axes.plot([row["topics"] for row in rows], [row[criterion] for row in rows], "o-", label=model)
        axes.axvline(chosen["topics"], color="grey", linestyle=":", label=f"recommended, with {chosen['model']}")
        axes.set(title=_CRITERION_TITLES[criterion], xlabel="topics", xticks=topic_counts)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure
