"""Tsyganova and Strijov: PLSA against LDA, at two levels and across K."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pyspark.sql import SparkSession

import sparktopics
from benchmarks.harness import cached_corpus, indexed, print_table, to_dataframe
from sparktopics.config.sources import validate
from sparktopics.corpus.blocks import Corpus
from sparktopics.evaluation.agreement import Contingency
from sparktopics.progress import Progress
from sparktopics.report.plots import draw_circles
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.model import Topics
from sparktopics.training.bag_of_topics import corpus_of_topics
from sparktopics.training.loop import train

DOCUMENTS = 1_341
_COUNTS = (20, 40, 60, 80, 100, 120)
#: The model, whether it starts from the labels, and the effort.
_SYSTEMS = {
    "PLSA, expert start": ("plsa", True, "thorough"),
    "PLSA": ("plsa", False, "thorough"),
    "LDA, Gibbs": ("lda-gibbs", False, "thorough"),
    "default": ("lda", False, "standard"),
}


def compare_models(spark: SparkSession, documents: pd.DataFrame, output: Path) -> None:
    classes, parents = documents["label"].nunique(), documents["parent"].nunique()
    print(f"{len(documents):,} documents, {classes} classes under {parents}")
    figure, rows = Figure((12, 11), layout="constrained"), []
    panels = iter(figure.subplots(2, 2).flat)
    with _labelled(spark, documents, "label") as lower, _labelled(spark, documents, "parent") as upper:
        for name in _SYSTEMS:
            topics = _fit(lower, classes, name)
            with corpus_of_topics(upper, topics) as regrouped:
                above = replace(regrouped, classes=upper.classes)
                tables = {"lower": _table(lower, topics), "upper": _table(above, _fit(above, parents, name))}
            rows.append({"model, with a bag of topics above": name} | _figures(tables))
            for level, table in tables.items() if name in ("PLSA, expert start", "LDA, Gibbs") else ():
                draw_circles(axes := next(panels), table)
                axes.set(title=f"{name}, {level} level", ylabel="expert")
        with indexed(documents, topics=classes, levels=parents, clusters=classes) as library:
            topics_table, clusters, _, top = sparktopics.evaluate(
                library, to_dataframe(spark, documents), "label", "parent"
            ).tables
        for name, table in {"topics": topics_table, "clusters": clusters}.items():
            rows.append(
                {"model, with a bag of topics above": f"(default {name} and tree)"}
                | _figures({"lower": table, "upper": top})
            )
        print_table(rows)
        figure.savefig(output / "circles.png")
        _across_counts(spark, documents, lower, output)


def _across_counts(spark: SparkSession, documents: pd.DataFrame, corpus: Corpus, output: Path) -> None:
    """With fewer topics than classes, the largest classes seed them."""
    rows, bags = [], corpus.sample(1.0).documents.bags
    for count in _COUNTS:
        largest = documents["label"].isin(documents["label"].value_counts().index[:count])
        with _labelled(spark, documents.assign(label=documents["label"].where(largest, "")), "label") as seeded:
            for name in _SYSTEMS:
                topics = _fit(seeded, count, name)
                figures = {
                    "perplexity": DocumentCompletion(bags, bags).perplexity(topics),
                    "F": _table(corpus, topics).measures()["f"],
                }
                rows.append({"topics": count, "model": name} | figures)
    print_table(rows)
    figure = Figure((9, 3.4), layout="constrained")
    for axes, measure in zip(figure.subplots(1, 2), ("perplexity", "F"), strict=True):
        pd.DataFrame(rows).pivot(index="topics", columns="model", values=measure).plot(
            ax=axes, title=measure, style=".-"
        )
    figure.savefig(output / "across-topics.png")


@contextmanager
def _labelled(spark: SparkSession, documents: pd.DataFrame, column: str) -> Iterator[Corpus]:
    """One partition, which makes the sampler the paper's sequential one."""
    with cached_corpus(
        spark, to_dataframe(spark, documents), validate({"label_column": column, "partitions": 1})
    ) as corpus:
        yield corpus


def _fit(corpus: Corpus, count: int, system: str) -> Topics:
    model, is_seeded, effort = _SYSTEMS[system]
    settings = validate({"model": model, "training.effort": effort})
    return train(corpus if is_seeded else replace(corpus, classes=()), count, settings, Progress()).topics


def _table(corpus: Corpus, topics: Topics) -> Contingency:
    documents, _, labels = corpus.sample(1.0)
    return Contingency.of(np.take(corpus.classes, labels), topics.mixtures(documents.bags).first_indices)


def _figures(tables: dict[str, Contingency]) -> dict[str, Any]:
    return {f"{level} {name}": table.measures()[name] for level, table in tables.items() for name in ("diagonal", "f")}
