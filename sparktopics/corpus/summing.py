"""Adding up whole-number statistics over partitions, with traffic to the driver that does not grow with them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from pyspark import RDD
from scipy import sparse

from sparktopics.spark.workers import freeze_imports

#: int64 arrays: dense, or CSR with no negative entry. Their sums are exact, so no order or retry can change them.
Sums = Sequence[Any]

#: Up to this many tasks send their sums straight to the driver, which is quicker than a shuffle.
MOST_DIRECT_TASKS = 4
_MOST_SLICES = 32


def sum_partitions(data: RDD, summarise: Callable[[Iterable[Any]], Sums]) -> Sums:
    """The sum of `summarise` over `data`. Partitions are pooled into one task per core, which shares the set-up."""
    tasks = min(data.getNumPartitions(), data.context.defaultParallelism)

    def task(items: Iterable[Any]) -> list[Sums]:
        result = summarise(items)
        freeze_imports()
        return [result]

    sums = data.coalesce(tasks).mapPartitions(task)
    if tasks <= MOST_DIRECT_TASKS:
        return _total(sums.map(_packed).collect())

    count = min(tasks, _MOST_SLICES)
    shuffled = sums.flatMap(lambda whole: enumerate(map(_packed, _slices(whole, count)))).partitionBy(count, int)
    slices = shuffled.mapPartitions(_added_slices).collect()
    shuffled.cleanShuffleDependencies()
    return [
        sparse.vstack(parts) if sparse.issparse(parts[0]) else np.concatenate(parts)
        for parts in zip(*map(_unpacked, slices), strict=True)
    ]


def _added_slices(pairs: Iterable[tuple[int, Sums]]) -> list[Sums]:
    freeze_imports()
    return [_packed(_total(part for _, part in pairs))]


def added(parts: Iterable[Sums]) -> Sums:
    return reduce(lambda left, right: [a + b for a, b in zip(left, right, strict=True)], parts)


def _total(packed: Iterable[Sums]) -> Sums:
    return added(map(_unpacked, packed))


def _packed(sums: Sums) -> Sums:
    """Sparse arrays in the narrowest types that hold them: the JVM keeps several copies of a task's result."""

    def narrow(array: Any) -> Any:
        return array.astype(np.min_scalar_type(array.max(initial=0)))

    return [(narrow(a.data), narrow(a.indices), a.indptr, a.shape) if sparse.issparse(a) else a for a in sums]


def _unpacked(packed: Sums) -> Sums:
    return [sparse.csr_array(a[:3], a[3], np.int64) if isinstance(a, tuple) else a for a in packed]


def _slices(whole: Sums, count: int) -> Iterator[Sums]:
    """Runs of rows. The early ones are shorter, since frequent terms come first and have the fullest rows."""
    for first, last in pairwise(np.linspace(0, 1, count + 1) ** 2):
        yield [array[round(first * array.shape[0]) : round(last * array.shape[0])] for array in whole]
