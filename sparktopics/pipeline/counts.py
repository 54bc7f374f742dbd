"""Counting the placed documents in one pass: by status, by cluster and by node."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from sparktopics.arrow import with_columns


class DocumentCounts(NamedTuple):
    """How many documents there are of each kind."""

    by_status: Counter[str]
    strays: int
    by_cluster: Counter[int]
    by_node: Counter[int]  # those whose path passes through it


def count_documents(documents: DataFrame) -> DocumentCounts:
    """Count the rows of a `documents` table."""
    by_status: Counter[str] = Counter()
    by_cluster: Counter[int] = Counter()
    by_node: Counter[int] = Counter()
    strays = 0
    groups = documents.groupBy("status", "is_stray", "cluster", "path").count().collect()
    for status, is_stray, cluster, path, size in groups:
        by_status[status] += size
        strays += size if is_stray else 0
        by_cluster[cluster] += size
        by_node.update(dict.fromkeys(path or (), size))
    return DocumentCounts(by_status, strays, by_cluster, by_node)


def with_sizes(table: pa.Table, id_column: str, sizes: Counter[int]) -> pa.Table:
    """Return `table` with the column `size`, which has the count for each row's `id_column`."""
    return with_columns(table, {"size": pa.array([sizes[each] for each in table[id_column].to_pylist()])})
