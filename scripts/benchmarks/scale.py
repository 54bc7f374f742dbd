"""The `size`, `topics`, `cores` and `traffic` commands: how cost grows with documents, topics, cores and partitions."""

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
from sparktopics.training.trainer import train

CorpusFile = Annotated[Path, typer.Argument(help="A Parquet file with doc_id and text.")]


def _measure_index(corpus: Path, *options: object) -> dict[str, Any]:
    """Run `index` with these options, and return its sizes, times and memory as a row of a table."""
    with tempfile.TemporaryDirectory() as library:
        usage = measure(*SPARKTOPICS, "index", corpus, "--library", library, *options)
        manifest = sparktopics.open_library(library).manifest
    history = manifest["history"]
    counts = manifest["counts"]
    whole_rounds = [record["seconds"] for record in history if record["documents"] > 0.9 * counts["ok"]]
    sizes = {name: counts[name] for name in ("documents", "terms", "nonzeros")}
    rounds = {
        "rounds": len(history),
        "whole rounds": len(whole_rounds),
        "whole round (s)": statistics.median(whole_rounds),
    }
    return sizes | usage._asdict() | {"train (s)": manifest["seconds"]["train"]} | rounds


def time_corpus_sizes(documents: int = 2_000_000, memory: str = "1g") -> None:
    """Time the whole command on a generated corpus and on a tenth of it. By default the blocks overflow memory."""
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for size in (documents // 10, documents):
            corpus = write_corpus(Path(folder, str(size)), size, terms=50_000, themes=100)
            rows.append(_measure_index(corpus, "--topics", 100, "--set", f"spark.driver.memory={memory}"))
    print_table(rows)


def time_topic_counts(documents: int = 200_000) -> None:
    """Time 100 topics beside 1,000, on a generated corpus of 200,000 terms and 1,000 themes."""
    with tempfile.TemporaryDirectory() as folder:
        corpus = write_corpus(Path(folder, "corpus"), documents, terms=220_000, themes=1_000)
        print_table([{"topics": topics} | _measure_index(corpus, "--topics", topics) for topics in (100, 1_000)])


def time_core_counts(corpus: CorpusFile, topics: int = 100) -> None:
    """Time one core beside all of them. Every process, the JVM too, is pinned."""
    cores = sorted(os.sched_getaffinity(0))
    rows = []
    for count in (1, len(cores)):
        os.sched_setaffinity(0, cores[:count])
        rows.append({"cores": count} | _measure_index(corpus, "--topics", topics))
    print_table(rows)


class _TrafficMeter(Progress):
    """Records, after each round, Spark's own count of the bytes that tasks have sent to the driver so far."""

    def __init__(self, context: SparkContext) -> None:
        super().__init__()
        self._context = context
        self.totals: list[int] = []

    def finished_round(self, record: Round) -> None:
        scala = self._context._jsc.sc()
        tracker = self._context.statusTracker()
        scala.listenerBus().waitUntilEmpty()
        stages = {stage for job in tracker.getJobIdsForGroup() for stage in tracker.getJobInfo(job).stageIds}
        self.totals.append(sum(scala.statusStore().lastStageAttempt(stage).resultSize() for stage in stages))


def measure_driver_traffic(corpus: CorpusFile, topics: int = 100) -> None:
    """Count the bytes to the driver in a round, for 8 and 256 partitions: on these cores, and as if each had one."""
    rows = []
    for partitions, tasks in ((8, os.cpu_count()), (256, os.cpu_count()), (8, 8), (256, 256)):
        settings = validate({"partitions": partitions, "training.max_rounds": 2})
        with (
            session_for_command({"spark.default.parallelism": str(tasks)}) as spark,
            cached_corpus(spark, corpus, settings) as blocks,
        ):
            traffic = _TrafficMeter(spark.sparkContext)
            train(blocks, topics, settings, traffic)
        rows.append({"partitions": partitions, "tasks": tasks, "bytes": traffic.totals[-1] - traffic.totals[-2]})
    print_table(rows)
