"""The change feed: the upserts and deletes that bring a search index from one version's documents to another's.

A feed is a DataFrame of `doc_id`, `change` and `reason`, with at most one row for each document.
"""

import operator
from collections.abc import Sequence
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

#: From the weakest to the strongest.
REASONS = ("weights", "assignment", "content", "added", "deleted")
#: The columns of `documents` whose change has that reason. A change in any other has the reason `weights`.
_CONTENT = ("content_hash", "expert_label", "title", "excerpt")
_ASSIGNMENT = ("status", "top_topic", "cluster", "path", "is_stray", "stray_reason", "level_classes")


def first_feed(documents: DataFrame) -> DataFrame:
    """Return the feed that adds every one of `documents`."""
    return _as_feed(documents.withColumn("reason", F.lit("added")))


def feed_between(previous: DataFrame, present: DataFrame) -> DataFrame:
    """Return the feed from one `documents` table to another, whose ids are of the same kind.

    A column that only one side has counts as null on the other.
    """
    columns = sorted({*previous.columns, *present.columns} - {"doc_id"})

    def value(side: str, frame: DataFrame, name: str) -> Column:
        return F.col(f"{side}.{name}") if name in frame.columns else F.lit(None)

    def any_differs(names: Sequence[str]) -> Column:
        pairs = ((value("old", previous, name), value("new", present, name)) for name in names if name in columns)
        return reduce(operator.or_, (~old.eqNullSafe(new) for old, new in pairs))

    reason = (
        F.when(F.col("old.status").isNull(), "added")
        .when(F.col("new.status").isNull(), "deleted")
        .when(any_differs(_CONTENT), "content")
        .when(any_differs(_ASSIGNMENT), "assignment")
        .when(any_differs(columns), "weights")
    )
    both = previous.alias("old").join(present.alias("new"), "doc_id", "full")
    return _as_feed(both.select("doc_id", reason.alias("reason")).dropna())


def joined_feeds(feeds: Sequence[DataFrame]) -> DataFrame:
    """Return consecutive `feeds` as one. A document gets a delete if that came last, or else its strongest reason."""
    numbered = (feed.withColumn("number", F.lit(number)) for number, feed in enumerate(feeds))
    rows = reduce(lambda left, right: left.unionByName(right), numbered)
    upsert_strength = F.expr(f"array_position(array{REASONS[:-1]}, reason)")
    last, strongest = F.max_by("reason", "number"), F.max_by("reason", upsert_strength)
    return _as_feed(rows.groupBy("doc_id").agg(F.when(last == "deleted", last).otherwise(strongest).alias("reason")))


def undoing(feed: DataFrame, previous: DataFrame) -> DataFrame:
    """Return the feed that leads back to the `previous` documents, from the `feed` that led away from them."""
    touched = feed.join(previous.select("doc_id", F.lit(True).alias("was_there")), "doc_id", "left")
    was_there, is_there = F.col("was_there").isNotNull(), F.col("reason") != "deleted"
    reason = F.when(~was_there, "deleted").when(~is_there, "added").when(F.col("reason") == "added", "content")
    return _as_feed(touched.where(was_there | is_there).withColumn("reason", reason.otherwise(F.col("reason"))))


def _as_feed(reasons: DataFrame) -> DataFrame:
    change = F.when(F.col("reason") == "deleted", "delete").otherwise("upsert")
    return reasons.select("doc_id", change.alias("change"), "reason")
