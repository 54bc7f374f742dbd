"""The `peers` command: the training time and topic quality of sparktopics and other systems, on one corpus."""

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
from benchmarks.quality import SharedCorpus

#: The iterations, seconds and measures of quality of each of a system's snapshots.
Curve = list[dict[str, Any]]


def compare_with_peers(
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
    shared = SharedCorpus.read(corpus, test, column, label_column)
    curves = {}
    for name in names.split(","):
        requests = [systems.Request(shared, topics, seed, sweeps) for seed in range(seeds)]
        curves[name] = _mean_curve([_train_and_measure(name, request, keep) for request in requests])
    print_table([{"system": name} | point for name, curve in curves.items() for point in curve])
    title = f"{corpus.stem}: {shared.train.n_rows:,} documents, {topics} topics, {systems.CORES} cores"
    _plot(curves, title).savefig(plot)


def _train_and_measure(name: str, request: systems.Request, keep: Path | None) -> Curve:
    # A new process each time, so that no system inherits a JVM or warm caches.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        snapshots = pool.submit(systems.train_system, name, request).result()
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
        np.savez(keep / f"{name}-{request.seed}", weights=snapshots[-1].weights, terms=request.corpus.terms)
    return [
        {"iterations": snapshot.iterations, "seconds": snapshot.seconds}
        | request.corpus.measure_quality(snapshot.weights)
        for snapshot in snapshots
    ]


def _mean_curve(curves: list[Curve]) -> Curve:
    """Average the curves of several seeds, point by point."""
    return [
        {measure: float(np.mean([point[measure] for point in points])) for measure in points[0]}
        for points in zip(*curves, strict=True)
    ]


def _plot(curves: dict[str, Curve], title: str) -> Figure:
    """Draw perplexity and coherence against training time, with a line for each system."""
    figure = Figure((10, 3.8), dpi=110, layout="constrained")
    figure.suptitle(title)
    panels = {"perplexity": "held-out perplexity (lower is better)", "NPMI": "coherence, NPMI (higher is better)"}
    for axes, (measure, label) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name, curve in curves.items():
            seconds = [point["seconds"] for point in curve]
            values = [point[measure] for point in curve]
            (line,) = axes.plot(seconds, values, ".-", label=name, linewidth=2.2 if name == "sparktopics" else 1.2)
            axes.plot(seconds[-1], values[-1], "o", color=line.get_color())
        axes.set(xscale="log", xlabel="training time (s)", ylabel=label)
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure
