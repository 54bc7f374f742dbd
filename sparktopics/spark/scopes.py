"""Caches and broadcasts that are released when a block of code ends, and job groups for other threads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from pyspark import RDD, Broadcast, SparkContext, StorageLevel
from pyspark.sql import DataFrame, SparkSession

Value = TypeVar("Value")
Data = TypeVar("Data", RDD, DataFrame)


@contextmanager
def cached(data: Data) -> Iterator[Data]:
    """Cache `data` in memory and on disk until the block ends. An RDD is computed now, a DataFrame when first used."""
    try:
        # Blocks are bytes already. Serialised again, they would be kept in 1 MB chunks, each of which takes 2 MB
        # of a small heap under the G1 collector: twice the memory that Spark believes it has used.
        data.persist(StorageLevel.MEMORY_AND_DISK_DESER)
        if isinstance(data, RDD):
            # Filled from the JVM: a Python action would chain two workers per core, each with its imports to do.
            data._jrdd.count()
        yield data
    finally:
        data.unpersist()


@contextmanager
def broadcast(context: SparkContext, value: Value) -> Iterator[Broadcast[Value]]:
    """Broadcast `value` to the executors, and destroy it when the block ends."""
    shared = context.broadcast(value)
    try:
        yield shared
    finally:
        shared.destroy()


def in_job_group(spark: SparkSession, function: Callable[..., Value]) -> Callable[..., Value]:
    """Wrap `function` for another thread, so that its Spark jobs get this thread's job group and scheduler pool."""
    context = spark.sparkContext._jsc.sc()
    properties = context.getLocalProperties().clone()

    def call(*arguments: Any) -> Value:
        context.setLocalProperties(properties)
        return function(*arguments)

    return call
