"""Running sparktopics so that it can be measured, and printing what was."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import psutil
from pyspark.sql import DataFrame, SparkSession
from rich import box
from rich.console import Console
from rich.table import Table

import sparktopics
from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Corpus
from sparktopics.corpus.columns import columns_in_use
from sparktopics.pipeline.preparing import prepared
from sparktopics.pipeline.sources import Source, open_source
from sparktopics.progress import Progress

SPARKTOPICS = (sys.executable, "-m", "sparktopics")


class Usage(NamedTuple):
    """Seconds, and peak resident gigabytes."""

    seconds: float
    driver_gb: float  # the driver's Python
    jvm_gb: float
    total_gb: float  # the Python workers included


def measure(*command: object, env: dict[str, str] | None = None) -> Usage:
    began, peaks = time.perf_counter(), [0.0, 0.0, 0.0]
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, env=env)
        while process.poll() is None:
            with suppress(psutil.Error):  # a process may end while it is being looked at
                sizes = [(each.name(), each.memory_info().rss) for each in (process, *process.children(recursive=True))]
                driver = next((size for name, size in sizes if name.startswith("python")), 0)  # the oldest
                jvm = sum(size for name, size in sizes if name == "java")
                peaks = list(map(max, peaks, (driver, jvm, sum(size for _, size in sizes))))
            time.sleep(0.1)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read()[-2000:]}")
    return Usage(time.perf_counter() - began, *(peak / 1e9 for peak in peaks))


@contextmanager
def cached_corpus(spark: SparkSession, source: Source, settings: Settings) -> Iterator[Corpus]:
    """The state from which a run's `seconds.train` is counted."""
    with prepared(open_source(spark, source, columns_in_use(settings)), settings, Progress()) as ready:
        yield ready.corpus


def to_dataframe(spark: SparkSession, documents: pd.DataFrame) -> DataFrame:
    """Each document's id is its place."""
    return spark.createDataFrame(documents.assign(doc_id=range(len(documents))))


@contextmanager
def indexed(documents: pd.DataFrame, **settings: Any) -> Iterator[sparktopics.Library]:
    """Only the text is passed on, with ids as `to_dataframe` gives them."""
    with tempfile.TemporaryDirectory() as folder:
        texts = documents[["text"]].assign(doc_id=range(len(documents)))
        texts.to_parquet(path := Path(folder, "texts.parquet"), row_group_size=5_000, index=False)
        yield sparktopics.index(path, Path(folder, "library"), **settings)


def print_table(rows: list[dict[str, Any]]) -> None:
    def cell(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    table = Table(*rows[0], box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(cell, row.values()))
    Console(width=200).print(table)
