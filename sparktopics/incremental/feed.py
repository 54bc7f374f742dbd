"""The upserts and deletes that bring a search index from one version's documents to another's."""

from collections.abc import Sequence
from functools import reduce

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

#: From the weakest to the strongest.
REASONS = ("weights", "assignment", "content", "added", "deleted")
_CONTENT = ("content_hash", "expert_label", "title", "excerpt")
_ASSIGNMENT = ("status", "top_topic", "cluster", "path", "is_stray", "stray_reason", "level_classes")


def first_feed(documents: DataFrame) -> DataFrame:
    return _feed(documents.withColumn("reason", F.lit("added")))


def feed_between(former: DataFrame, present: DataFrame) -> DataFrame:
    """A row for each document whose row differs. The ids must be of one kind.

    A column that only one side has is null on the other.
    """
    columns = sorted({*former.columns, *present.columns} - {"doc_id"})

    def differ(names: Sequence[str]) -> Column:
        def value(side: str, frame: DataFrame, name: str) -> Column:
            return F.col(f"{side}.{name}") if name in frame.columns else F.lit(None)

        tests = (~value("old", former, n).eqNullSafe(value("new", present, n)) for n in names if n in columns)
        return reduce(lambda left, right: left | right, tests)

    both = former.alias("old").join(present.alias("new"), "doc_id", "full")
    reason = F.when(F.col("old.status").isNull(), "added").when(F.col("new.status").isNull(), "deleted")
    reason = (
        reason.when(differ(_CONTENT), "content")
        .when(differ(_ASSIGNMENT), "assignment")
        .when(differ(columns), "weights")
    )
    return _feed(both.select("doc_id", reason.alias("reason")).dropna())


def joined_feeds(feeds: Sequence[DataFrame]) -> DataFrame:
    """One row for each document, from feeds in order: a delete if that came last, or else the strongest reason."""
    numbered = (feed.withColumn("number", F.lit(n)) for n, feed in enumerate(feeds))
    strength = F.expr(f"array_position(array{REASONS[:-1]}, reason)")
    last, strongest = F.max_by("reason", "number"), F.max_by("reason", strength)
    reason = F.when(last == "deleted", last).otherwise(strongest).alias("reason")
    return _feed(reduce(lambda left, right: left.unionByName(right), numbered).groupBy("doc_id").agg(reason))


def undoing(feed: DataFrame, former: DataFrame) -> DataFrame:
    """The feed that leads back to the documents `former`, from `feed`, which led away from them."""
    touched = feed.join(former.select("doc_id", F.lit(True).alias("was_there")), "doc_id", "left")
    was_there, is_there = F.col("was_there").isNotNull(), F.col("reason") != "deleted"
    reason = F.when(~was_there, "deleted").when(~is_there, "added").when(F.col("reason") == "added", "content")
    return _feed(touched.where(was_there | is_there).withColumn("reason", reason.otherwise(F.col("reason"))))


def _feed(reasons: DataFrame) -> DataFrame:
    return reasons.select(
        "doc_id", F.when(F.col("reason") == "deleted", "delete").otherwise("upsert").alias("change"), "reason"
    )
