"""What the placed documents add to the other tables: sizes, and each cluster's most typical documents."""

from collections import Counter
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_type

from sparktopics.arrow import with_columns

_TYPICAL = 5


class Census(NamedTuple):
    counts: dict[str, int]  # documents, each status, and strays
    cluster_sizes: Counter[int]
    node_sizes: Counter[int]

    def hierarchy(self, table: pa.Table) -> pa.Table:
        return with_columns(table, {"size": pa.array([self.node_sizes[n] for n in table["node_id"].to_pylist()])})

    def clusters(self, table: pa.Table, documents: DataFrame) -> pa.Table:
        ids = table["cluster"].to_pylist()
        typical = _typical_documents(documents) if "typicality" in documents.columns else {}  # format 1 has none
        kind = pa.list_(to_arrow_type(documents.schema["doc_id"].dataType))
        sizes, lists = pa.array([self.cluster_sizes[n] for n in ids]), pa.array([typical.get(n, []) for n in ids], kind)
        return with_columns(table, {"size": sizes, "typical_documents": lists})


def take_census(documents: DataFrame) -> Census:
    counts = Counter(dict.fromkeys(["documents", "ok", "empty", "unknown_terms", "strays"], 0))
    census = Census(counts, Counter(), Counter())
    for status, is_stray, cluster, path, size in (
        documents.groupBy("status", "is_stray", "cluster", "path").count().collect()
    ):
        counts.update({"documents": size, status: size, "strays": size if is_stray else 0})
        census.cluster_sizes[cluster] += size
        census.node_sizes.update(dict.fromkeys(path or (), size))
    return census


def _typical_documents(documents: DataFrame) -> dict[int, list[object]]:
    """No stray, and one copy of a text."""
    rank = F.dense_rank().over(Window.partitionBy("cluster").orderBy(F.desc("typicality")))
    best = documents.where(~F.col("is_stray")).withColumn("rank", rank).where(F.col("rank") <= _TYPICAL)
    texts = best.groupBy("cluster", "content_hash").agg(F.min(F.struct("rank", "doc_id")).alias("place"))
    lists = texts.groupBy("cluster").agg(F.slice(F.array_sort(F.collect_list("place")), 1, _TYPICAL)["doc_id"])
    return {row[0]: row[1] for row in lists.collect()}
