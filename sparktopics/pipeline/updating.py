"""An ordinary night: the new documents are placed by the published model, and the others keep their rows."""

from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparktopics.corpus.partitioning import partition_documents
from sparktopics.corpus.placing import key_columns, place_texts
from sparktopics.incremental.diff import Diff, NewDocuments
from sparktopics.incremental.drift import Drift
from sparktopics.incremental.drift_files import write_drift
from sparktopics.incremental.feed import feed_between
from sparktopics.incremental.feed_history import Feed
from sparktopics.incremental.plan import Plan
from sparktopics.library.encoding import parquet_bytes
from sparktopics.library.layout import part_name
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library
from sparktopics.pipeline.carrying import carry_model
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.writing import write_tables
from sparktopics.spark.files import read_files
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.stages.model import Model


class Night(NamedTuple):
    """What comparing tonight's input with the parent version has found."""

    diff: Diff
    sample: NewDocuments | None
    drift: Drift  # with this night
    model: Model  # the parent's, less the reference documents that have gone


def update(job: Job, parent: Library, plan: Plan, night: Night) -> Library:
    """Publish the version after `parent`, with only the rows of added, changed and deleted documents different."""
    diff = night.diff
    with ExitStack() as scope:
        draft = job.begin(scope, plan)
        carried = carry_model(job, parent, night.model, diff.texts.gone, draft)
        with job.progress.stage("write"):
            placed = _place_new_documents(job, parent.model, night, draft, scope)
            if diff.texts.has_copies:
                placed = _with_copies_as_published(placed, diff.published, carried.model.schema.names)
            documents = diff.published_rows(untouched=True).unionByName(placed)
            feed = Feed(feed_between(diff.published_rows(untouched=False), placed))
            written = write_tables(draft, parent, documents, diff.documents, carried.tables, job.progress, feed)
        manifest = replace(
            parent.metadata,
            counts=replace(parent.metadata.counts, terms=len(carried.model.vocabulary)),
            model_checksums=carried.checksums,
            drift=write_drift(draft, night.drift),
            history=[],
            resumed_after=None,
        )
        return job.publish(draft, plan, written, carried.model, carried.witnesses, manifest)


def _place_new_documents(job: Job, model: Model, night: Night, draft: Draft, scope: ExitStack) -> DataFrame:
    """Their rows of `documents`, by the parent's `model`, as the untouched documents were placed."""
    diff, sample = night.diff, night.sample
    if not diff.new_count:
        return diff.published.limit(0)
    if sample and len(sample.rows) == diff.new_count:  # the driver has placed them all, so no worker need start
        rows = sample.rows.select([*key_columns(sample.rows.column_names), *model.schema.names])
        file = draft.scratch / part_name()
        file.write(parquet_bytes(rows.rename_columns(diff.published.columns)))
        return read_files(job.spark, [file], diff.published.schema)
    shared = scope.enter_context(broadcast(job.spark.sparkContext, model))
    partitioned = partition_documents(diff.new_documents, job.settings, diff.new_count).rows
    return scope.enter_context(cached(place_texts(partitioned, model.schema, lambda: shared.value)))


def _with_copies_as_published(placed: DataFrame, published: DataFrame, model_columns: list[str]) -> DataFrame:
    """Give a text that the library has its published columns, even if reference documents have gone since."""
    originals = published.join(placed.select("content_hash"), "content_hash", "semi").groupBy("content_hash")
    both = placed.join(originals.agg(F.first(F.struct(*model_columns)).alias("original")), "content_hash", "left")
    chosen = F.coalesce("original", F.struct(*model_columns))
    return both.select(*(chosen[name].alias(name) if name in model_columns else name for name in placed.columns))
