"""How the cost grows with documents, topics, cores and partitions."""

import os
import statistics
import tempfile
from pathlib import Path
from typing import Annotated, Any

import typer
from pyspark import SparkContext

import sparktopics
from benchmarks.harness import SPARKTOPICS, cached_corpus, measure, print_table
from benchmarks.synthetic import write_corpus
from sparktopics.config.sources import validate
from sparktopics.pipeline.startup import session_for_command
from sparktopics.progress import Progress, Round
from sparktopics.training.loop import train

Corpus = Annotated[Path, typer.Argument(help="A Parquet file with doc_id and text.")]


def _index(corpus: Path, *options: object) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as library:
        usage = measure(*SPARKTOPICS, "index", corpus, "--library", library, *options)
        manifest = sparktopics.open_library(library).manifest
    history, counts = manifest["history"], manifest["counts"]
    whole = [record["seconds"] for record in history if record["documents"] > 0.9 * counts["ok"]]
    sizes = {name: counts[name] for name in ("documents", "terms", "nonzeros")}
    rounds = {"rounds": len(history), "whole rounds": len(whole), "whole round (s)": statistics.median(whole)}
    return sizes | usage._asdict() | {"train (s)": manifest["seconds"]["train"]} | rounds


def corpus_size(documents: int = 2_000_000, memory: str = "1g") -> None:
    """The whole command on a generated corpus and on a tenth of it. By default the blocks do not fit in memory."""
    with tempfile.TemporaryDirectory() as folder:
        corpora = (write_corpus(Path(folder, str(size)), size, 50_000, 100) for size in (documents // 10, documents))
        print_table([_index(corpus, "--topics", 100, "--set", f"spark.driver.memory={memory}") for corpus in corpora])


def topic_count(documents: int = 200_000) -> None:
    """100 topics beside 1,000, on a generated corpus of 200,000 terms and 1,000 themes."""
    with tempfile.TemporaryDirectory() as folder:
        corpus = write_corpus(Path(folder, "corpus"), documents, 220_000, 1_000)
        print_table([{"topics": topics} | _index(corpus, "--topics", topics) for topics in (100, 1_000)])


def core_count(corpus: Corpus, topics: int = 100) -> None:
    """One core beside all of them. Every process, the JVM too, is pinned."""
    cores, rows = sorted(os.sched_getaffinity(0)), []
    for count in (1, len(cores)):
        os.sched_setaffinity(0, cores[:count])
        rows.append({"cores": count} | _index(corpus, "--topics", topics))
    print_table(rows)


class _Traffic(Progress):
    """Spark's own count of the bytes that tasks sent to the driver, after each round."""

    def __init__(self, context: SparkContext) -> None:
        super().__init__()
        self._context, self.totals = context, []

    def finished_round(self, record: Round) -> None:
        scala, tracker = self._context._jsc.sc(), self._context.statusTracker()
        scala.listenerBus().waitUntilEmpty()
        stages = {stage for job in tracker.getJobIdsForGroup() for stage in tracker.getJobInfo(job).stageIds}
        self.totals.append(sum(scala.statusStore().lastStageAttempt(stage).resultSize() for stage in stages))


def driver_traffic(corpus: Corpus, topics: int = 100) -> None:
    """Bytes to the driver in a round, for 8 and 256 partitions: on this machine's cores, and as if each had its own."""
    rows = []
    for partitions, tasks in ((8, os.cpu_count()), (256, os.cpu_count()), (8, 8), (256, 256)):
        settings = validate({"partitions": partitions, "training.max_rounds": 2})
        with (
            session_for_command({"spark.default.parallelism": str(tasks)}) as spark,
            cached_corpus(spark, corpus, settings) as blocks,
        ):
            train(blocks, topics, settings, traffic := _Traffic(spark.sparkContext))
        rows.append({"partitions": partitions, "tasks": tasks, "bytes": traffic.totals[-1] - traffic.totals[-2]})
    print_table(rows)
