"""sparktopics beside its peers, on one corpus."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter

from benchmarks import systems
from benchmarks.harness import print_table
from benchmarks.yardstick import Task

Curve = list[dict[str, Any]]


def compare(
    corpus: Annotated[Path, typer.Argument(help="A Parquet file.")],
    column: Annotated[str, typer.Option(help="Text, or lists of tokens.")] = "text",
    label_column: Annotated[str | None, typer.Option(help="Classes, for NMI.")] = None,
    test: Annotated[Path | None, typer.Option(help="Held-out documents; otherwise a tenth of the corpus.")] = None,
    names: Annotated[
        str, typer.Option("--systems", help=f"Of: {', '.join(systems.SYSTEMS)}.")
    ] = "sparktopics,tomotopy",
    topics: int = 100,
    sweeps: Annotated[int, typer.Option(min=50, help="For tomotopy and MALLET.")] = 1000,
    seeds: Annotated[int, typer.Option(min=1, help="Figures are means over this many.")] = 1,
    plot: Path = Path("time-to-quality.png"),
    keep: Annotated[Path | None, typer.Option(help="A folder for each final terms x topics matrix.")] = None,
) -> None:
    """Train sparktopics and its peers on one matrix; print their times and quality, and plot one against the other."""
    if unknown := set(names.split(",")) - set(systems.SYSTEMS):
        raise typer.BadParameter(f"There is no system {unknown.pop()!r}.")
    task, curves = Task.of(corpus, test, column, label_column), {}
    for name in names.split(","):
        runs = []
        for seed in range(seeds):
            # A new process each time, so that no system inherits a JVM or warm caches.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                points = pool.submit(systems.run, name, systems.Request(task, topics, seed, sweeps)).result()
            runs.append([{"iterations": p.iterations, "seconds": p.seconds} | task.judge(p.weights) for p in points])
            if keep:
                keep.mkdir(parents=True, exist_ok=True)
                np.savez(keep / f"{name}-{seed}", weights=points[-1].weights, terms=task.terms)
        curves[name] = [
            {figure: float(np.mean([run[figure] for run in same])) for figure in same[0]}
            for same in zip(*runs, strict=True)
        ]
    print_table([{"system": name} | point for name, curve in curves.items() for point in curve])
    _plot(curves, f"{corpus.stem}: {task.train.n_rows:,} documents, {topics} topics, {systems.CORES} cores").savefig(
        plot
    )


def _plot(curves: dict[str, Curve], title: str) -> Figure:
    figure = Figure((10, 3.8), dpi=110, layout="constrained")
    figure.suptitle(title)
    panels = {"perplexity": "held-out perplexity (lower is better)", "NPMI": "coherence, NPMI (higher is better)"}
    for axes, (measure, label) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name, curve in curves.items():
            seconds, values = ([point[key] for point in curve] for key in ("seconds", measure))
            (line,) = axes.plot(seconds, values, ".-", label=name, linewidth=2.2 if name == "sparktopics" else 1.2)
            axes.plot(seconds[-1], values[-1], "o", color=line.get_color())
        axes.set(xscale="log", xlabel="training time (s)", ylabel=label)
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure
