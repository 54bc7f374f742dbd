"""Showing the result of `evaluate` or `tune` in the terminal."""

from typing import Any

from rich.console import Console

from sparktopics.evaluation.results import Evaluation, Tuning
from sparktopics.report.terminal import new_table

#: The measures that are not shown under their own names.
_HEADINGS = {"unseen_perplexity": "perplexity, unseen", "npmi": "NPMI", "f": "F", "macro_p": "MacroP", "nmi": "NMI"}
#: The advice for each result of `Tuning.edge`.
_EDGE_ADVICE = {
    "lowest": "That is the lowest number tried, so the best may lie below the range: try fewer topics.",
    "highest": "That is the highest number tried, so the best may lie above the range: try more topics.",
    "only": "That is the only number tried.",
}


def show(result: Evaluation | Tuning, console: Console) -> None:
    """Print the measures in `result` as a table on `console`; for a tuning, also the best runs and the advice."""
    if isinstance(result, Evaluation):
        _show_measures(result, console)
    else:
        _show_runs(result, console)
        _show_recommendation(result, console)


def _show_measures(evaluation: Evaluation, console: Console) -> None:
    """Print a line for each measure, and a column for each grouping against each column of classes."""
    documents = evaluation.documents
    title = f"{documents['indexed']:,} indexed and {documents['unseen']:,} unseen documents"
    table = new_table(title, "", *(f">{row['grouping']} / {row['against']}" for row in evaluation.rows))
    measures = [name for name in evaluation.rows[0] if name not in ("grouping", "against")]
    for name in measures:
        table.add_row(_heading(name), *(_format_measure(name, row[name]) for row in evaluation.rows))
    console.print(table)


def _show_runs(tuning: Tuning, console: Console) -> None:
    """Print a line for each model and number of topics, and then the best by each criterion."""
    names = ["topics", *tuning.criteria, "seconds"]
    table = new_table("Means over the seeds", "model", *(f">{_heading(name)}" for name in names))
    for row in tuning.rows:
        table.add_row(row["model"], *(_format_measure(name, row[name]) for name in names))
    console.print(table)
    for name in tuning.criteria:
        best = tuning.best(name)
        edge = ", at the edge of the range" if tuning.edge(best) in ("lowest", "highest") else ""
        console.print(f"Best {_heading(name)}: {best['model']} with {best['topics']} topics{edge}.")


def _show_recommendation(tuning: Tuning, console: Console) -> None:
    chosen = tuning.recommendation
    criteria = ", ".join(map(_heading, chosen["by"]))
    lines = [f"Recommended, by {criteria}: [bold]--model {chosen['model']} --topics {chosen['topics']}[/]"]
    if chosen["edge"]:
        lines.append(_EDGE_ADVICE[chosen["edge"]])
    console.print(*lines, sep="\n", soft_wrap=True)


def _heading(name: str) -> str:
    return _HEADINGS.get(name, name)


def _format_measure(name: str, value: Any) -> str:
    if value is None:
        return "-"
    if not isinstance(value, float):
        return f"{value:,}"
    return f"{value:,.1f}" if name.endswith(("perplexity", "seconds")) else f"{value:.3f}"
