"""The documents that show a topic or a cluster best, and the strongest strays."""

from collections import defaultdict
from functools import reduce
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_type

from sparktopics.arrow import with_columns

_TYPICAL, _STRAYS = 5, 100
#: A topic's weight counts half in a text of so many known tokens, as any weight comes easily to a short one.
_SHORT_TOKENS = 20
#: A document may stand for its top topic, and for another with this weight.
_LEAST_WEIGHT = 0.3


class Example(NamedTuple):
    doc_id: Any
    value: float  # the topic's weight, the typicality, or the stray score
    title: str | None
    excerpt: str | None
    reason: str | None
    terms: list[str] | None


class Examples(NamedTuple):
    """The best first, with one copy of a text. Only `strays` has strays."""

    topics: defaultdict[int, list[Example]]
    clusters: defaultdict[int, list[Example]]
    strays: list[Example]
    id_type: pa.DataType

    def added_to(self, clusters: pa.Table) -> pa.Table:
        lists = [[each.doc_id for each in self.clusters[cluster]] for cluster in clusters["cluster"].to_pylist()]
        return with_columns(clusters, {"typical_documents": pa.array(lists, pa.list_(self.id_type))})


def find_examples(documents: DataFrame) -> Examples:
    def column(name: str, kind: str) -> Column:  # some come on request, and format 1 lacks others
        return F.col(name) if name in documents.columns else F.lit(None).cast(kind)

    def best(rows: DataFrame, kind: str, group: Column, value: Column, merit: Column, count: int) -> DataFrame:
        texts = (column(name, "string") for name in ("title", "excerpt", "stray_reason"))
        fields = F.col("doc_id"), value.cast("float"), *texts, column("unexplained_terms", "array<string>")
        example = F.struct(*(field.alias(name) for field, name in zip(fields, Example._fields, strict=True)))
        rows = rows.select(group.alias("group"), merit.alias("merit"), "content_hash", example.alias("example"))
        rank = F.dense_rank().over(Window.partitionBy("group").orderBy(F.desc("merit"), "content_hash"))
        ranked = rows.dropna(subset="merit").withColumn("rank", rank).where(F.col("rank") <= count)
        return ranked.groupBy("group", "rank").agg(F.min("example")).withColumn("kind", F.lit(kind))

    members, typicality = documents.where(~F.col("is_stray")), column("typicality", "float")
    weight, known, score = F.col("weight"), F.col("token_count") * F.col("known_share"), F.col("stray_score")
    shares = members.select("*", F.inline("topics"))
    shares = shares.where((weight >= _LEAST_WEIGHT) | (F.col("topic_id") == F.col("top_topic")))
    kinds = [
        best(shares, "topics", F.col("topic_id"), weight, weight * known / (known + _SHORT_TOKENS), _TYPICAL),
        best(members, "clusters", F.col("cluster"), typicality, typicality, _TYPICAL),
        # By status, since a window with a constant key would bring every stray to one task.
        best(documents.where("is_stray"), "strays", (F.col("status") == "ok").cast("int"), score, score, _STRAYS),
    ]
    found = Examples(defaultdict(list), defaultdict(list), [], to_arrow_type(documents.schema["doc_id"].dataType))
    for group, _, example, kind in sorted(
        reduce(lambda left, right: left.union(right), kinds).collect(), key=lambda row: row.rank
    ):
        (found.strays if kind == "strays" else getattr(found, kind)[group]).append(Example(*example))
    found.strays.sort(key=lambda each: -each.value)
    del found.strays[_STRAYS:]
    return found
