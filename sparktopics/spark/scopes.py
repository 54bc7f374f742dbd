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
        data.persist(StorageLevel.MEMORY_AND_DISK)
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
