"""Adding up whole-number statistics over partitions, with traffic to the driver that does not grow with them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
from pyspark import RDD
from scipy import sparse

from sparktopics.spark.workers import freeze_imports

#: Integer arrays, dense or sparse. Integer sums are exact, so neither arrival order nor a retry can change them.
Sums = Sequence[Any]

#: Up to this many tasks send their sums straight to the driver, which is quicker than a shuffle.
MOST_DIRECT_TASKS = 4
_MOST_SLICES = 32


def sum_partitions(data: RDD, summarise: Callable[[Iterable[Any]], Sums]) -> list[Any]:
    """The sum of `summarise` over `data`. Partitions are pooled into one task per core, which shares the set-up."""
    tasks = min(data.getNumPartitions(), data.context.defaultParallelism)

    def task(items: Iterable[Any]) -> list[Sums]:
        result = summarise(items)
        freeze_imports()
        return [result]

    sums = data.coalesce(tasks).mapPartitions(task)
    if tasks <= MOST_DIRECT_TASKS:
        return list(reduce(_add, sums.collect()))

    count = min(tasks, _MOST_SLICES)
    shuffled = sums.flatMap(lambda whole: enumerate(_slices(whole, count))).partitionBy(count, lambda index: index)
    slices = shuffled.mapPartitions(lambda pairs: [reduce(_add, (part for _, part in pairs))]).collect()
    shuffled.cleanShuffleDependencies()
    stack: Any
    result = []
    for parts in zip(*slices, strict=True):
        stack = sparse.vstack if sparse.issparse(parts[0]) else np.concatenate
        result.append(stack(parts))
    return result


def _add(left: Sums, right: Sums) -> Sums:
    return [a + b for a, b in zip(left, right, strict=True)]


def _slices(whole: Sums, count: int) -> Iterator[Sums]:
    """Runs of rows. The early ones are shorter, since frequent terms come first and have the fullest rows."""
    for first, last in pairwise(np.linspace(0, 1, count + 1) ** 2):
        yield [array[round(first * array.shape[0]) : round(last * array.shape[0])] for array in whole]
