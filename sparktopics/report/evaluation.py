"""An evaluation or a tuning in the terminal."""

from typing import Any

from rich.console import Console
from rich.table import Table

from sparktopics.evaluation.results import Evaluation, Tuning
from sparktopics.report.terminal import table_of

_HEADINGS = {"unseen_perplexity": "perplexity, unseen", "npmi": "NPMI", "f": "F", "macro_p": "MacroP", "nmi": "NMI"}
_EDGES = {
    "lowest": "That is the lowest number tried, so the best may lie below the range: try fewer topics.",
    "highest": "That is the highest number tried, so the best may lie above the range: try more topics.",
    "only": "That is the only number tried.",
}


def show(result: Evaluation | Tuning, console: Console) -> None:
    if isinstance(result, Evaluation):
        columns = [(f"{row['grouping']} / {row['against']}", row) for row in result.rows]
        title = f"{result.documents['indexed']:,} indexed and {result.documents['unseen']:,} unseen documents"
        table = table_of(title, "", *(f">{heading}" for heading, _ in columns))
        for name in list(result.rows[0])[2:]:
            table.add_row(_HEADINGS.get(name, name), *(_cell(name, row[name]) for _, row in columns))
        console.print(table)
        return
    console.print(_runs(result))
    for name in result.criteria:
        best = result.best(name)
        edge = ", at the edge of the range" if result.edge(best) in ("lowest", "highest") else ""
        console.print(f"Best {_HEADINGS.get(name, name)}: {best['model']} with {best['topics']} topics{edge}.")
    chosen = result.recommendation
    by = ", ".join(_HEADINGS.get(name, name) for name in chosen["by"])
    advice = f"Recommended, by {by}: [bold]--model {chosen['model']} --topics {chosen['topics']}[/]"
    console.print(advice, *([_EDGES[chosen["edge"]]] if chosen["edge"] else []), sep="\n", soft_wrap=True)


def _runs(tuning: Tuning) -> Table:
    names = ["topics", *tuning.criteria, "seconds"]
    table = table_of("Means over the seeds", "model", *(f">{_HEADINGS.get(name, name)}" for name in names))
    for row in tuning.rows:
        table.add_row(row["model"], *(_cell(name, row[name]) for name in names))
    return table


def _cell(name: str, value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.1f}" if name.endswith(("perplexity", "seconds")) else f"{value:.3f}"
    return "-" if value is None else f"{value:,}"
