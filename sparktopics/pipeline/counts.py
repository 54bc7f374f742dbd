"""Counting the placed documents: by status, by cluster and by node."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from sparktopics.arrow import with_columns


class DocumentCounts(NamedTuple):
    counts: dict[str, int]  # documents, each status, and strays
    cluster_sizes: Counter[int]
    node_sizes: Counter[int]

    def hierarchy(self, table: pa.Table) -> pa.Table:
        return with_columns(table, {"size": pa.array([self.node_sizes[n] for n in table["node_id"].to_pylist()])})

    def clusters(self, table: pa.Table) -> pa.Table:
        return with_columns(table, {"size": pa.array([self.cluster_sizes[n] for n in table["cluster"].to_pylist()])})


def count_documents(documents: DataFrame) -> DocumentCounts:
    counts = Counter(dict.fromkeys(["documents", "ok", "empty", "unknown_terms", "strays"], 0))
    census = DocumentCounts(counts, Counter(), Counter())
    for status, is_stray, cluster, path, size in (
        documents.groupBy("status", "is_stray", "cluster", "path").count().collect()
    ):
        counts.update({"documents": size, status: size, "strays": size if is_stray else 0})
        census.cluster_sizes[cluster] += size
        census.node_sizes.update(dict.fromkeys(path or (), size))
    return census
