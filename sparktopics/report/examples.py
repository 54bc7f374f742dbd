"""Choosing example documents: the most typical of each topic and cluster, and the strongest strays.

Each kind of example is ranked within its groups by a *merit*. One Spark job collects the best of all three kinds.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_type

from sparktopics.arrow import with_columns


@dataclass(frozen=True)
class ExampleConstants:
    """How many examples are kept, and which documents may stand for a topic."""

    #: The examples of each topic and cluster. More show its range, but make the report and `clusters` larger.
    max_typical: int = 5
    #: The strays to keep. More reach down to weaker ones, and make the report larger.
    max_strays: int = 100
    #: A topic's weight counts half in a text of this many known tokens, as a short text easily gets a high weight.
    #: Higher favours long texts over those that keep to the topic.
    half_merit_tokens: int = 20
    #: A document may stand for its top topic, and for any other with this weight. Lower finds examples for topics
    #: that seldom lead, but they are mostly about something else, and there are more rows to rank.
    min_weight: float = 0.3


EXAMPLES = ExampleConstants()


class Example(NamedTuple):
    """One example document. A field is None where `documents` has no value, or no such column."""

    doc_id: Any
    value: float  # the topic's weight, the typicality, or the stray score
    title: str | None
    excerpt: str | None
    reason: str | None  # why it is a stray
    terms: list[str] | None  # a stray's unexplained terms


class Examples(NamedTuple):
    """A version's example documents. Each list has the best first, and only one copy of a text.

    Attributes:
        topics: The typical documents by topic id, none of them a stray.
        clusters: The same by cluster id.
        strays: The strays with the highest scores.
        id_type: The Arrow type of `doc_id`.
    """

    topics: defaultdict[int, list[Example]]
    clusters: defaultdict[int, list[Example]]
    strays: list[Example]
    id_type: pa.DataType

    def add_typical_documents(self, clusters: pa.Table) -> pa.Table:
        """Return the table `clusters` with the ids of each cluster's examples, in the column `typical_documents`."""
        ids = [[example.doc_id for example in self.clusters[cluster]] for cluster in clusters["cluster"].to_pylist()]
        return with_columns(clusters, {"typical_documents": pa.array(ids, pa.list_(self.id_type))})


def find_examples(documents: DataFrame) -> Examples:
    """Collect the examples from rows of the `documents` table. Their number does not grow with the corpus."""
    members = documents.where(~F.col("is_stray"))
    best = _best_of_topics(members).union(_best_of_clusters(members)).union(_best_strays(documents.where("is_stray")))

    topics: defaultdict[int, list[Example]] = defaultdict(list)
    clusters: defaultdict[int, list[Example]] = defaultdict(list)
    strays: list[Example] = []
    for row in sorted(best.collect(), key=lambda row: row.rank):
        example = Example(*row.example)
        if row.kind == "topic":
            topics[row.group].append(example)
        elif row.kind == "cluster":
            clusters[row.group].append(example)
        else:
            strays.append(example)
    strays.sort(key=lambda example: -example.value)
    id_type = to_arrow_type(documents.schema["doc_id"].dataType)
    return Examples(topics, clusters, strays[: EXAMPLES.max_strays], id_type)


def _best_of_topics(members: DataFrame) -> DataFrame:
    """Rank each topic's documents by its weight in them, discounted in short texts."""
    weight = F.col("weight")
    may_stand_for_topic = (weight >= EXAMPLES.min_weight) | (F.col("topic_id") == F.col("top_topic"))
    candidates = members.select("*", F.inline("topics")).where(may_stand_for_topic)
    known_tokens = F.col("token_count") * F.col("known_share")
    merit = weight * known_tokens / (known_tokens + EXAMPLES.half_merit_tokens)
    return _best(candidates, "topic", F.col("topic_id"), value=weight, merit=merit, count=EXAMPLES.max_typical)


def _best_of_clusters(members: DataFrame) -> DataFrame:
    typicality = _optional_column(members, "typicality", "float")
    return _best(members, "cluster", F.col("cluster"), value=typicality, merit=typicality, count=EXAMPLES.max_typical)


def _best_strays(strays: DataFrame) -> DataFrame:
    # Grouped by status, since a window with a constant key would bring every stray to one task.
    group = (F.col("status") == "ok").cast("int")
    score = F.col("stray_score")
    return _best(strays, "stray", group, value=score, merit=score, count=EXAMPLES.max_strays)


def _best(rows: DataFrame, kind: str, group: Column, *, value: Column, merit: Column, count: int) -> DataFrame:
    """Keep the `count` texts of highest `merit` in each `group`, as the columns group, rank, example and kind."""
    example = F.struct(  # in the order of `Example`'s fields
        F.col("doc_id"),
        value.cast("float").alias("value"),
        _optional_column(rows, "title", "string").alias("title"),
        _optional_column(rows, "excerpt", "string").alias("excerpt"),
        _optional_column(rows, "stray_reason", "string").alias("reason"),
        _optional_column(rows, "unexplained_terms", "array<string>").alias("terms"),
    )
    candidates = rows.select(group.alias("group"), merit.alias("merit"), "content_hash", example.alias("example"))
    # Copies of a text share a rank, and the one with the lowest id stands for them.
    rank = F.dense_rank().over(Window.partitionBy("group").orderBy(F.desc("merit"), "content_hash"))
    ranked = candidates.dropna(subset="merit").withColumn("rank", rank).where(F.col("rank") <= count)
    return ranked.groupBy("group", "rank").agg(F.min("example").alias("example")).withColumn("kind", F.lit(kind))


def _optional_column(rows: DataFrame, name: str, sql_type: str) -> Column:
    """The column `name`, or nulls if `rows` has no such column."""
    return F.col(name) if name in rows.columns else F.lit(None).cast(sql_type)
