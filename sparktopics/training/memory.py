"""Refusing a model that the memory given cannot hold, before its first round."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from pyspark import SparkContext

from sparktopics.corpus.blocks import Corpus
from sparktopics.errors import SettingsError
from sparktopics.kernels.csr import Integers
from sparktopics.spark.machine import machine_memory
from sparktopics.topics.algorithms import TOPIC_MODELS

_MB = 2**20
#: Spark's defaults for a container's memory beyond its heap: a share of the heap, and a minimum.
_YARN_OVERHEAD_FACTOR = 0.1
_KUBERNETES_OVERHEAD_FACTOR = 0.4
_MIN_OVERHEAD = 384 * _MB


@dataclass(frozen=True)
class MemoryConstants:
    """What a model is thought to need. The estimates are low, so that no run is refused that would have finished.

    Raising one catches more runs that would fail later, and risks refusing some that would not.
    """

    #: The most terms x topics for a model with dense tables, which no automatic setting passes. Higher allows larger
    #: models, whose tables every worker must hold.
    max_dense_cells: int = 100_000_000
    #: Bytes per non-zero count of the model: in a task's result, in a JVM's heap, and in a Python process.
    result_bytes: int = 4
    heap_bytes: int = 16
    worker_bytes: int = 30
    #: Further bytes in a Python process per term and topic, for a model with dense tables.
    dense_worker_bytes: int = 12
    #: Bytes that a JVM's heap and a Python process need with no model at all.
    idle_heap: int = 300 * _MB
    idle_worker: int = 200 * _MB


MEMORY = MemoryConstants()


class _Footprint(NamedTuple):
    """The bytes that a model takes in a task's result, in one JVM's heap, and in one Python process."""

    result: float
    heap: float
    worker: float


class _Limit(NamedTuple):
    """A limit on memory: its name for the user, the bytes needed, and the bytes given, or 0 if unlimited."""

    name: str
    needed: float
    given: float


def check_size(corpus: Corpus, topics: int, model: str) -> None:
    """Check that a model can be trained in the memory that Spark and the machine give.

    Args:
        corpus: The documents, which give the vocabulary and the Spark context.
        topics: The number of topics.
        model: The name of the topic model.

    Raises:
        SettingsError: It cannot. The message names the limit, and what to change.
    """
    terms = len(corpus.vocabulary)
    dense_cells = terms * topics if TOPIC_MODELS[model].has_dense_tables else 0
    if dense_cells > MEMORY.max_dense_cells:
        raise SettingsError(
            f"{model} holds terms x topics in each worker, and {terms:,} x {topics:,} is over its "
            f"limit of {MEMORY.max_dense_cells:,}. Lower --topics or vocabulary.max_terms, or use --model lda."
        )
    nonzeros = expected_nonzeros(corpus.vocabulary.document_counts, topics)
    footprint = _Footprint(
        result=MEMORY.result_bytes * nonzeros,
        heap=MEMORY.idle_heap + MEMORY.heap_bytes * nonzeros,
        worker=MEMORY.idle_worker + MEMORY.worker_bytes * nonzeros + MEMORY.dense_worker_bytes * dense_cells,
    )
    for limit in _limits(corpus.spark_context, corpus.partition_count, footprint):
        if 0 < limit.given < limit.needed:
            raise SettingsError(
                f"A model of {topics:,} topics and {terms:,} terms needs at least {math.ceil(limit.needed / _MB):,} MB "
                f"of {limit.name}, which is {limit.given / _MB:,.0f} MB. Raise that, or lower --topics or "
                "vocabulary.max_terms."
            )


def expected_nonzeros(document_counts: Integers, topics: int) -> float:
    """Return a low estimate of the non-zero counts in so many topics, given how many documents have each term.

    A term is in about one topic for each of its documents, until it is in many.
    """
    topics_per_term = np.minimum(document_counts, np.sqrt(document_counts * topics) / 2).clip(max=topics)
    return float(topics_per_term.sum()) / 2


def _limits(context: SparkContext, partitions: int, footprint: _Footprint) -> Iterator[_Limit]:
    """Yield the driver's limits, and then the machine's or the executors'."""
    conf = context._jsc.sc().conf()
    jvm: Any = context._jvm
    max_result_size = conf.getSizeAsBytes("spark.driver.maxResultSize", "1g")
    yield _Limit("spark.driver.maxResultSize", footprint.result, max_result_size)
    yield _Limit("spark.driver.memory", footprint.heap, jvm.Runtime.getRuntime().maxMemory())
    if context._jsc.sc().isLocal():
        yield _machine_limit(context, partitions, footprint)
    else:
        yield from _executor_limits(conf, str(context.master), footprint)


def _machine_limit(context: SparkContext, partitions: int, footprint: _Footprint) -> _Limit:
    """In local mode, one machine holds the JVM, the driver's Python process and every worker."""
    in_master = re.match(r"local\[(\d+)", str(context.master))
    threads = int(in_master[1]) if in_master else os.cpu_count() or 1  # spark.default.parallelism may be far more
    workers = min(threads, context.defaultParallelism, partitions)
    name = "the machine's memory (less with fewer cores, as in --master 'local[2]')"
    return _Limit(name, footprint.heap + (workers + 1) * footprint.worker, machine_memory())


def _executor_limits(conf: Any, master: str, footprint: _Footprint) -> Iterator[_Limit]:
    """Yield the limits on an executor's heap and on its Python workers. `conf` is the JVM's SparkConf."""

    def read_bytes(name: str, default: str) -> int:
        return conf.getSizeAsMb(name, default) * _MB

    heap = read_bytes("spark.executor.memory", "1g")
    yield _Limit("spark.executor.memory", footprint.heap, heap)

    workers = max(conf.getInt("spark.executor.cores", 1) // conf.getInt("spark.task.cpus", 1), 1)
    python_needed = workers * footprint.worker
    python_given = read_bytes("spark.executor.pyspark.memory", "0")
    if python_given:
        yield _Limit("spark.executor.pyspark.memory", python_needed, python_given)
    elif master.startswith(("yarn", "k8s")):  # these kill a container that passes its heap plus its overhead
        default_factor = _YARN_OVERHEAD_FACTOR if master == "yarn" else _KUBERNETES_OVERHEAD_FACTOR
        factor = conf.getDouble("spark.executor.memoryOverheadFactor", default_factor)
        overhead = read_bytes("spark.executor.memoryOverhead", "0") or max(factor * heap, _MIN_OVERHEAD)
        spare_heap = heap - footprint.heap
        yield _Limit("spark.executor.memoryOverhead", python_needed - spare_heap, overhead)
