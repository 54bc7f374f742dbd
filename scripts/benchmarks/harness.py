"""What the benchmarks share: measuring a command, indexing a pandas table, and printing results."""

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
from sparktopics.pipeline.inputs import Source, open_source
from sparktopics.pipeline.preparing import prepared
from sparktopics.progress import Progress

SPARKTOPICS = (sys.executable, "-m", "sparktopics")
#: A program that only starts Spark and runs one task, which is the least that any command can cost.
BARE_SPARK = """
from pyspark.sql import SparkSession
spark = SparkSession.builder.master("local[*]").config("spark.ui.enabled", "false").getOrCreate()
spark.sparkContext.parallelize([1], 1).map(abs).collect()
spark.stop()
"""


class Usage(NamedTuple):
    """What a command took: seconds on the clock, and peak resident gigabytes."""

    seconds: float
    driver_gb: float  # the driver's Python
    jvm_gb: float
    total_gb: float  # the Python workers included


def measure(*command: object, env: dict[str, str] | None = None) -> Usage:
    """Run a command, sampling the memory of its processes ten times a second. Exits if the command fails."""
    began = time.perf_counter()
    peak_driver = peak_jvm = peak_total = 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=subprocess.STDOUT, env=env)
        while process.poll() is None:
            with suppress(psutil.Error):  # a process may end while it is being looked at
                sizes = [(each.name(), each.memory_info().rss) for each in (process, *process.children(recursive=True))]
                driver = next((size for name, size in sizes if name.startswith("python")), 0)  # the oldest
                peak_driver = max(peak_driver, driver)
                peak_jvm = max(peak_jvm, sum(size for name, size in sizes if name == "java"))
                peak_total = max(peak_total, sum(size for _, size in sizes))
            time.sleep(0.1)
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read()[-2000:]}")
    return Usage(time.perf_counter() - began, peak_driver / 1e9, peak_jvm / 1e9, peak_total / 1e9)


@contextmanager
def cached_corpus(spark: SparkSession, source: Source, settings: Settings) -> Iterator[Corpus]:
    """Yield `source` tokenised and cached, which is the state from which a run's `seconds.train` is counted."""
    with prepared(open_source(spark, source, columns_in_use(settings)), settings, Progress()) as ready:
        yield ready.corpus


def to_dataframe(spark: SparkSession, documents: pd.DataFrame) -> DataFrame:
    """Return `documents` as a Spark DataFrame, with each row's position as its `doc_id`."""
    return spark.createDataFrame(documents.assign(doc_id=range(len(documents))))


@contextmanager
def indexed(documents: pd.DataFrame, **settings: Any) -> Iterator[sparktopics.Library]:
    """Yield a temporary library of the `text` of `documents`, with each row's position as its `doc_id`."""
    with tempfile.TemporaryDirectory() as folder:
        texts = documents[["text"]].assign(doc_id=range(len(documents)))
        path = Path(folder, "texts.parquet")
        write_export(texts, path)
        yield sparktopics.index(path, Path(folder, "library"), **settings)


def write_export(documents: pd.DataFrame, path: Path) -> None:
    """Write one Parquet file, in row groups that are small enough for several tasks to share it."""
    documents.to_parquet(path, row_group_size=5_000, index=False)


def print_table(rows: list[dict[str, Any]]) -> None:
    """Print a Markdown table, whose headings are the keys of the first row."""

    def cell(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        return f"{value:,}" if isinstance(value, int) else str(value)

    table = Table(*rows[0], box=box.MARKDOWN)
    for row in rows:
        table.add_row(*map(cell, row.values()))
    Console(width=200).print(table)
