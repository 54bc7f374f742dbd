"""Adding up whole-number statistics over partitions, with traffic to the driver that does not grow with them.

A few tasks send their sums straight to the driver. More tasks first cut theirs into *slices* of rows, and add each
slice up in a shuffle, so that the driver receives one sum in all.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyspark import RDD
from scipy import sparse

from sparktopics.spark.workers import freeze_imports

#: int64 arrays: dense, or CSR with no negative entry. Their sums are exact, so no order or retry can change them.
Sums = Sequence[Any]


@dataclass(frozen=True)
class SummingConstants:
    """The tunable numbers of adding up over partitions."""

    #: Up to this many tasks send their results straight to the driver. Higher spares more runs a shuffle, and sends
    #: the driver that many results at once.
    max_direct_tasks: int = 4
    #: The most slices in a shuffle. More share the adding among more tasks, and make more small blocks to fetch.
    max_slices: int = 32


SUMMING = SummingConstants()


def sum_partitions(data: RDD, summarise: Callable[[Iterable[Any]], Sums]) -> Sums:
    """Add up a summary of each part of an RDD.

    Args:
        data: Its partitions are pooled into one task per core, so that they share the set-up of `summarise`.
        summarise: Turns one task's items into arrays, whose number and shapes are the same for every task.

    Returns:
        Each of those arrays, summed over the tasks.
    """
    tasks = min(data.getNumPartitions(), data.context.defaultParallelism)

    def task(items: Iterable[Any]) -> list[Sums]:
        result = summarise(items)
        freeze_imports()
        return [result]

    sums = data.coalesce(tasks).mapPartitions(task)
    if tasks <= SUMMING.max_direct_tasks:
        return _add_packed(sums.map(_pack).collect())
    return _add_by_slices(sums, min(tasks, SUMMING.max_slices))


def add_sums(parts: Iterable[Sums]) -> Sums:
    """Add up one or more lists of arrays, position by position."""
    return reduce(lambda left, right: [a + b for a, b in zip(left, right, strict=True)], parts)


def _add_by_slices(sums: RDD[Sums], count: int) -> Sums:
    """Shuffle slice i of every task's sums to task i, add them there, and join the slices on the driver."""
    numbered = sums.flatMap(lambda whole: enumerate(map(_pack, _slice_rows(whole, count))))
    shuffled = numbered.partitionBy(count, partitionFunc=int)
    slices = shuffled.mapPartitions(_add_one_slice).collect()
    shuffled.cleanShuffleDependencies()
    return [
        sparse.vstack(parts) if sparse.issparse(parts[0]) else np.concatenate(parts)
        for parts in zip(*map(_unpack, slices), strict=True)
    ]


def _slice_rows(whole: Sums, count: int) -> Iterator[Sums]:
    """Cut the arrays into runs of rows. Early runs are shorter: frequent terms come first, with the fullest rows."""
    for first, last in pairwise(np.linspace(0, 1, count + 1) ** 2):
        yield [array[round(first * array.shape[0]) : round(last * array.shape[0])] for array in whole]


def _add_one_slice(numbered: Iterable[tuple[int, Sums]]) -> list[Sums]:
    freeze_imports()
    return [_pack(_add_packed(part for _, part in numbered))]


def _add_packed(packed: Iterable[Sums]) -> Sums:
    return add_sums(map(_unpack, packed))


class _PackedMatrix(NamedTuple):
    """A CSR matrix in the narrowest types that hold it, because the JVM keeps several copies of a task's result."""

    data: NDArray[Any]
    indices: NDArray[Any]
    indptr: NDArray[Any]
    shape: tuple[int, int]

    @staticmethod
    def pack(matrix: sparse.csr_array) -> "_PackedMatrix":
        return _PackedMatrix(_narrow(matrix.data), _narrow(matrix.indices), matrix.indptr, matrix.shape)

    def unpack(self) -> sparse.csr_array:
        return sparse.csr_array((self.data, self.indices, self.indptr), self.shape, np.int64)


def _narrow(array: NDArray[Any]) -> NDArray[Any]:
    return array.astype(np.min_scalar_type(array.max(initial=0)))


def _pack(sums: Sums) -> Sums:
    return [_PackedMatrix.pack(array) if sparse.issparse(array) else array for array in sums]


def _unpack(packed: Sums) -> Sums:
    return [array.unpack() if isinstance(array, _PackedMatrix) else array for array in packed]
