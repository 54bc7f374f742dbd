"""Caches and broadcasts that are released when a block of code ends."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from pyspark import RDD, Broadcast, SparkContext, StorageLevel
from pyspark.sql import DataFrame

Value = TypeVar("Value")
Data = TypeVar("Data", RDD, DataFrame)


@contextmanager
def cached(data: Data) -> Iterator[Data]:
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
    shared = context.broadcast(value)
    try:
        yield shared
    finally:
        shared.destroy()
