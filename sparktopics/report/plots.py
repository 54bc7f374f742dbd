"""The plots of `evaluate` and `tune`."""

import io
import warnings

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sparktopics.evaluation.agreement import Contingency
from sparktopics.evaluation.results import Evaluation, Tuning
from sparktopics.report.terminal import printable

_PANEL_INCHES, _MOST_NAMES, _LONGEST_NAME = 5.5, 50, 28
_ON_DIAGONAL, _OFF_DIAGONAL = "#1f6fb2", "#d9822b"
_CRITERIA = {
    "perplexity": "held-out perplexity (lower is better)",
    "coherence": "coherence, NPMI",
    "stability": "stability across seeds",
    "f": "F against the labels",
}


def svg_bytes(figure: Figure) -> bytes:
    """Text stays text, so the viewer's fonts draw the scripts that matplotlib's lack."""
    with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(file := io.BytesIO(), format="svg")
    return file.getvalue()


def circles(evaluation: Evaluation) -> Figure:
    """Expert against found classes: a circle for each cell, whose area is its count."""
    height = -(-len(evaluation.rows) // 2)
    figure = Figure((2.5 * _PANEL_INCHES, height * _PANEL_INCHES), layout="constrained")
    for place, (row, table) in enumerate(zip(evaluation.rows, evaluation.tables, strict=True), 1):
        axes = figure.add_subplot(height, 2, place)
        draw_circles(axes, table)
        total = table.counts.sum() + table.unplaced.sum()
        axes.set(title=f"{row['grouping']}: {row['diagonal']:,} of {total:,} on the diagonal", ylabel=row["against"])
    return figure


def draw_circles(axes: Axes, table: Contingency) -> None:
    """Matched classes and groups come first, in the same order."""
    rows, columns = (
        np.concatenate([matched, np.setdiff1d(np.arange(size), matched)])
        for matched, size in zip(table.matches, table.counts.shape, strict=True)
    )
    counts = table.counts[np.ix_(rows, columns)]
    y, x = np.nonzero(counts)
    widest = np.clip(72 * _PANEL_INCHES / max(counts.shape), 12, 60)
    areas, colours = widest**2 * counts[y, x] / counts.max(initial=1), np.where(x == y, _ON_DIAGONAL, _OFF_DIAGONAL)
    axes.scatter(x, y, areas, colours, alpha=0.7, linewidths=0, clip_on=False)
    axes.set(xlabel="found", xlim=(-1, len(columns)), ylim=(-1, len(rows)))
    for axis, order, names in ((axes.yaxis, rows, table.classes), (axes.xaxis, columns, table.groups)):
        shown = [printable(str(names[place])[:_LONGEST_NAME]) for place in order] if len(order) <= _MOST_NAMES else []
        axis.set_ticks(range(len(shown)), shown, fontsize=8 if len(shown) <= 25 else 5, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)


def against_topics(tuning: Tuning) -> Figure:
    figure, chosen = Figure((3.6 * len(tuning.criteria) + 1, 3.4), layout="constrained"), tuning.recommendation
    for axes, name in zip(figure.subplots(1, len(tuning.criteria), squeeze=False)[0], tuning.criteria, strict=True):
        for model in dict.fromkeys(row["model"] for row in tuning.rows):
            points = [(row["topics"], row[name]) for row in tuning.rows if row["model"] == model]
            axes.plot(*zip(*points, strict=True), "o-", label=model)
        axes.axvline(chosen["topics"], color="grey", linestyle=":", label=f"recommended, with {chosen['model']}")
        axes.set(title=_CRITERIA[name], xlabel="topics", xticks=sorted({row["topics"] for row in tuning.rows}))
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False)
    return figure
