"""Refusing a model that the memory given cannot hold, before its first round."""

import math
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pyspark import SparkContext

from sparktopics.corpus.blocks import Corpus
from sparktopics.errors import SettingsError
from sparktopics.spark.machine import machine_memory

#: The most terms x topics for the models with dense tables. No automatic setting passes it.
MOST_DENSE_CELLS = 100_000_000
_MB = 2**20
#: These are low estimates, so that no run is refused that would have finished.
_RESULT_BYTES, _HEAP_BYTES, _WORKER_BYTES, _DENSE_WORKER_BYTES = 4, 16, 30, 12  # per non-zero; per cell
_IDLE_HEAP, _IDLE_WORKER = 300 * _MB, 200 * _MB


class Need(NamedTuple):
    setting: str
    needed: float
    given: float


def check_size(corpus: Corpus, topics: int, model: str) -> None:
    terms, is_dense = len(corpus.vocabulary), model in ("lda-vb", "lda-gibbs")
    if is_dense and terms * topics > MOST_DENSE_CELLS:
        raise SettingsError(
            f"{model} holds terms x topics in each worker, and {terms:,} x {topics:,} is over its "
            f"limit of {MOST_DENSE_CELLS:,}. Lower --topics or vocabulary.max_terms, or use --model lda."
        )
    nonzeros = expected_nonzeros(corpus.vocabulary.document_counts, topics)
    worker = _IDLE_WORKER + _WORKER_BYTES * nonzeros + is_dense * _DENSE_WORKER_BYTES * terms * topics
    for setting, needed, given in _needs(corpus.blocks.context, corpus.blocks.getNumPartitions(), nonzeros, worker):
        if 0 < given < needed:
            raise SettingsError(
                f"A model of {topics:,} topics and {terms:,} terms needs at least {math.ceil(needed / _MB):,} MB of "
                f"{setting}, which is {given / _MB:,.0f} MB. Raise that, or lower --topics or vocabulary.max_terms."
            )


def expected_nonzeros(document_counts: Any, topics: int) -> float:
    """A term is in about one topic for each of its documents, until it is in many."""
    return float(np.minimum(document_counts, np.sqrt(document_counts * topics) / 2).clip(max=topics).sum()) / 2


def _needs(context: SparkContext, partitions: int, nonzeros: float, worker: float) -> Iterator[Need]:
    conf: Any = context._jsc.sc().conf()

    def megabytes(name: str, default: str) -> int:
        return conf.getSizeAsMb(name, default) * _MB

    heap = _IDLE_HEAP + _HEAP_BYTES * nonzeros
    results = conf.getSizeAsBytes("spark.driver.maxResultSize", "1g")
    yield Need("spark.driver.maxResultSize", _RESULT_BYTES * nonzeros, results)
    yield Need("spark.driver.memory", heap, context._jvm.Runtime.getRuntime().maxMemory())  # type: ignore[union-attr]
    if context._jsc.sc().isLocal():
        threads = re.match(r"local\[(\d+)", str(context.master))  # spark.default.parallelism may be far more
        processes = min(int(threads[1]) if threads else os.cpu_count() or 1, context.defaultParallelism, partitions) + 1
        advice = "the machine's memory (less with fewer cores, as in --master 'local[2]')"
        yield Need(advice, heap + processes * worker, machine_memory())
        return
    executor, cores = megabytes("spark.executor.memory", "1g"), conf.getInt("spark.executor.cores", 1)
    yield Need("spark.executor.memory", heap, executor)
    workers = max(cores // conf.getInt("spark.task.cpus", 1), 1) * worker
    if python := megabytes("spark.executor.pyspark.memory", "0"):
        yield Need("spark.executor.pyspark.memory", workers, python)
    elif str(context.master).startswith(
        ("yarn", "k8s")
    ):  # these kill a container that passes its heap plus its overhead
        factor = conf.getDouble("spark.executor.memoryOverheadFactor", 0.1 if context.master == "yarn" else 0.4)
        overhead = megabytes("spark.executor.memoryOverhead", "0") or max(factor * executor, 384 * _MB)
        yield Need("spark.executor.memoryOverhead", workers - (executor - heap), overhead)
