"""An ordinary night."""

from contextlib import ExitStack
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparktopics.corpus.partitioning import partition_documents
from sparktopics.corpus.placing import key_columns, place_texts
from sparktopics.incremental.diff import Diff
from sparktopics.incremental.drift import Drift, NewDocuments
from sparktopics.incremental.drift_files import write_drift
from sparktopics.incremental.feed import feed_between
from sparktopics.incremental.feed_history import Feed
from sparktopics.incremental.plan import Plan
from sparktopics.library.layout import parquet_bytes, part_name
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library
from sparktopics.pipeline.erasing import carry_model
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.writing import write_version
from sparktopics.spark.files import read_files
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.stages.model import Model


def update(
    job: Job, parent: Library, plan: Plan, diff: Diff, new_documents: NewDocuments | None, drift: Drift, model: Model
) -> Library:
    """Place the added and changed documents. The others keep their rows.

    `model` is the parent's, less the reference documents that have gone.
    """
    with ExitStack() as scope:
        draft = job.begin(scope, plan)
        model, witnesses, tables, checksums = carry_model(job, parent, model, diff.texts.gone, draft)
        with job.progress.stage("write"):
            placed = _place(job, parent, diff, new_documents, draft, scope)
            if diff.texts.has_copies:
                placed = _as_their_originals(placed, diff.former, model.schema.names)
            documents = diff.former_rows(are_untouched=True).unionByName(placed)
            feed = Feed(feed_between(diff.former_rows(are_untouched=False), placed))
            written = write_version(draft, parent, documents, diff.documents, tables, job.progress, feed)
        facts: dict[str, Any] = parent.manifest | {
            "history": [],
            "resumed_after": None,
            "drift": write_drift(draft, drift),
            "model_checksums": checksums,
            "counts": parent.manifest["counts"] | {"terms": len(model.vocabulary)},
        }
        return job.publish(draft, plan, written, model, witnesses, written.over(facts))


def _place(
    job: Job, parent: Library, diff: Diff, new_documents: NewDocuments | None, draft: Draft, scope: ExitStack
) -> DataFrame:
    """By the parent's model, as the untouched documents were."""
    spark, count = job.spark, diff.added + diff.changed
    if not count:
        return diff.former.limit(0)
    if (
        new_documents and len(new_documents.rows) == count
    ):  # judging the drift has placed them all, so no worker need start
        names = [*key_columns(new_documents.rows.column_names), *parent.model.schema.names]
        file = draft.scratch / part_name()
        file.write(parquet_bytes(new_documents.rows.select(names).rename_columns(diff.former.columns)))
        return read_files(spark, [file], diff.former.schema)
    model = scope.enter_context(broadcast(spark.sparkContext, parent.model))
    spread = partition_documents(diff.new_documents, job.settings, count).rows
    return scope.enter_context(cached(place_texts(spread, parent.model.schema, lambda: model.value)))


def _as_their_originals(placed: DataFrame, former: DataFrame, placement: list[str]) -> DataFrame:
    """A text that the library has keeps its placement, even if reference documents have gone since it was made."""
    originals = former.join(placed.select("content_hash"), "content_hash", "semi").groupBy("content_hash")
    both = placed.join(originals.agg(F.first(F.struct(*placement)).alias("original")), "content_hash", "left")
    chosen = F.coalesce("original", F.struct(*placement))
    return both.select(*(chosen[name].alias(name) if name in placement else name for name in placed.columns))
