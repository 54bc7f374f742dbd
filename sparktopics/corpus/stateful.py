"""A corpus whose documents keep a state from one training round to the next.

Each round makes a new cached RDD from the last one. Nothing is changed in place, so a task may run twice, and Spark
can bring back a lost partition by replaying its *lineage*: the rounds that led to it. The lineage and its broadcasts
grow with every round, so the caller cuts it from time to time, by `restore` or by `cut_lineage`.
"""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import filterfalse
from typing import Any, TypeVar

import numpy as np
from pyspark import RDD
from pyspark.sql import SparkSession

from sparktopics.corpus.summing import Sums, add_sums, sum_partitions
from sparktopics.kernels.csr import CSR
from sparktopics.spark.files import read_files
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.spark.workers import freeze_imports
from sparktopics.storage.location import Location
from sparktopics.topics.rounds import PartitionState

Shared = TypeVar("Shared")

#: A saved partition is one row of a Parquet file.
_SCHEMA = "record binary"


class StatefulCorpus:
    """Partitions of documents with their state. `Corpus.with_state` makes one, and closes it.

    Attributes:
        lineage_rounds: How many rounds have passed since the lineage was last cut.
    """

    def __init__(self, partitions: RDD[PartitionState]) -> None:
        self.lineage_rounds = 0
        self._items: RDD[Any] = partitions  # after a round, each task's sums stand among its partitions
        self._cache = ExitStack()  # releases the last round's RDD
        self._lineage = ExitStack()  # releases what a replay of the lineage needs

    def close(self) -> None:
        """Release every cache and broadcast."""
        with self._lineage:
            self._cache.close()

    def advance(
        self, step: Callable[[Iterable[PartitionState], Shared], Iterator[PartitionState | Sums]], shared: Shared
    ) -> Sums:
        """Run one round, which replaces the state of every partition.

        Args:
            step: Given one task's partitions and `shared`, yields each with its new state, and then the task's sums.
            shared: Is broadcast to the executors.

        Returns:
            The total of the tasks' sums.
        """
        self.lineage_rounds += 1
        context = self._items.context
        # It stays on the executors for a replay: one that has unpersisted a Python broadcast cannot fetch it again.
        handle = self._lineage.enter_context(broadcast(context, shared))

        def task(items: Iterable[Any]) -> Iterator[Any]:
            yield from step(filter(_is_partition, items), handle.value)
            freeze_imports()

        advanced = self._items.coalesce(context.defaultParallelism).mapPartitions(task)
        with self._cache.pop_all():  # the last round's cache goes once this round's is full
            self._items = self._cache.enter_context(cached(advanced))
        # With fewer cores than a moment ago, one task gets the sums of several.
        return sum_partitions(self._items, lambda items: add_sums(filterfalse(_is_partition, items)))

    def save(self, spark: SparkSession, folder: Location) -> None:
        """Write the documents and their state to a new folder, which every executor can reach."""
        rows = self._items.filter(_is_partition).map(lambda partition: (_serialise(partition),))
        writer = spark.createDataFrame(rows, _SCHEMA).write
        writer.option("maxRecordsPerFile", 1).parquet(folder.uri)  # or Parquet would buffer 100 partitions

    def restore(self, spark: SparkSession, folder: Location) -> None:
        """Go on from what `save` wrote to `folder`, which cuts the lineage."""
        with self._lineage.pop_all():
            self._items = read_files(spark, [folder], _SCHEMA).rdd.map(lambda row: _deserialise(bytes(row.record)))
        self.lineage_rounds = 0

    def cut_lineage(self) -> None:
        """Cut the lineage without saving. The state then lives only on the executors, and losing one ends the run."""
        partitions = self._items.filter(_is_partition)
        partitions.localCheckpoint()
        with self._lineage.pop_all():
            self._items = self._lineage.enter_context(cached(partitions))
        self.lineage_rounds = 0


def _is_partition(item: object) -> bool:
    return isinstance(item, PartitionState)


def _serialise(partition: PartitionState) -> bytes:
    file = io.BytesIO()
    np.savez(file, *partition.bags, partition.sample_keys, *partition.state)
    return file.getvalue()


def _deserialise(record: bytes) -> PartitionState:
    indptr, indices, data, sample_keys, *state = np.load(io.BytesIO(record)).values()
    return PartitionState(CSR(indptr, indices, data), sample_keys, tuple(state))
