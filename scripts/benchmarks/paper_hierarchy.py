"""Tsyganova and Strijov's experiments: PLSA against LDA, at two levels of a hierarchy and across numbers of topics."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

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
from sparktopics.training.trainer import train


class _System(NamedTuple):
    model: str
    starts_from_labels: bool
    effort: str


#: The size of the paper's corpus.
DOCUMENTS = 1_341
_TOPIC_COUNTS = (20, 40, 60, 80, 100, 120)
_SYSTEMS = {
    "PLSA, expert start": _System("plsa", starts_from_labels=True, effort="thorough"),
    "PLSA": _System("plsa", starts_from_labels=False, effort="thorough"),
    "LDA, Gibbs": _System("lda-gibbs", starts_from_labels=False, effort="thorough"),
    "default": _System("lda", starts_from_labels=False, effort="standard"),
}
_PLOTTED = ("PLSA, expert start", "LDA, Gibbs")
_HEADING = "model, with a bag of topics above"


def compare_models(spark: SparkSession, documents: pd.DataFrame, output: Path) -> None:
    """Print how well each system recovers the `label` and `parent` of `documents`, and save plots in `output`."""
    classes = documents["label"].nunique()
    parents = documents["parent"].nunique()
    print(f"{len(documents):,} documents, {classes} classes under {parents}")
    rows = []
    figure = Figure((12, 11), layout="constrained")
    panels = iter(figure.subplots(2, 2).flat)
    with _labelled_corpus(spark, documents, "label") as lower, _labelled_corpus(spark, documents, "parent") as upper:
        for name in _SYSTEMS:
            topics = _fit(lower, classes, name)
            with corpus_of_topics(upper, topics) as regrouped:
                above = replace(regrouped, classes=upper.classes)
                tables = {
                    "lower": _contingency(lower, topics),
                    "upper": _contingency(above, _fit(above, parents, name)),
                }
            rows.append({_HEADING: name} | _measures(tables))
            if name in _PLOTTED:
                for level, table in tables.items():
                    axes = next(panels)
                    draw_circles(axes, table)
                    axes.set(title=f"{name}, {level} level", ylabel="expert")
        with indexed(documents, topics=classes, levels=parents, clusters=classes) as library:
            evaluation = sparktopics.evaluate(library, to_dataframe(spark, documents), "label", "parent")
        by_topic, by_cluster, _, by_top_level = evaluation.tables
        for name, table in {"topics": by_topic, "clusters": by_cluster}.items():
            rows.append({_HEADING: f"(default {name} and tree)"} | _measures({"lower": table, "upper": by_top_level}))
        print_table(rows)
        figure.savefig(output / "circles.png")
        _compare_across_topic_counts(spark, documents, lower, output)


def _compare_across_topic_counts(spark: SparkSession, documents: pd.DataFrame, corpus: Corpus, output: Path) -> None:
    """Print and plot perplexity and F by the number of topics. If classes outnumber them, the largest seed them."""
    rows = []
    bags = corpus.sample(1.0).documents.bags
    for count in _TOPIC_COUNTS:
        largest = documents["label"].isin(documents["label"].value_counts().index[:count])
        with _labelled_corpus(spark, documents.assign(label=documents["label"].where(largest, "")), "label") as seeded:
            for name in _SYSTEMS:
                topics = _fit(seeded, count, name)
                measures = {
                    "perplexity": DocumentCompletion(bags, bags).perplexity(topics),
                    "F": _contingency(corpus, topics).measures()["f"],
                }
                rows.append({"topics": count, "model": name} | measures)
    print_table(rows)
    figure = Figure((9, 3.4), layout="constrained")
    for axes, measure in zip(figure.subplots(1, 2), ("perplexity", "F"), strict=True):
        pd.DataFrame(rows).pivot(index="topics", columns="model", values=measure).plot(
            ax=axes, title=measure, style=".-"
        )
    figure.savefig(output / "across-topics.png")


@contextmanager
def _labelled_corpus(spark: SparkSession, documents: pd.DataFrame, column: str) -> Iterator[Corpus]:
    """Yield the corpus, labelled by `column`, in one partition: that makes the sampler the paper's sequential one."""
    with cached_corpus(
        spark, to_dataframe(spark, documents), validate({"label_column": column, "partitions": 1})
    ) as corpus:
        yield corpus


def _fit(corpus: Corpus, count: int, system_name: str) -> Topics:
    system = _SYSTEMS[system_name]
    settings = validate({"model": system.model, "training.effort": system.effort})
    if not system.starts_from_labels:
        corpus = replace(corpus, classes=())
    return train(corpus, count, settings, Progress()).topics


def _contingency(corpus: Corpus, topics: Topics) -> Contingency:
    """Count the documents by their class and their top topic."""
    sample = corpus.sample(1.0)
    top_topics = topics.mixtures(sample.documents.bags).first_indices
    return Contingency.tabulate(np.take(corpus.classes, sample.labels), top_topics)


def _measures(tables: dict[str, Contingency]) -> dict[str, Any]:
    return {f"{level} {name}": table.measures()[name] for level, table in tables.items() for name in ("diagonal", "f")}
