"""An ordinary night."""

from contextlib import ExitStack
from dataclasses import asdict

from pyspark.sql import DataFrame

from sparktopics.corpus.difference import Difference
from sparktopics.corpus.feeds import feed_between
from sparktopics.corpus.partitioning import spread_out
from sparktopics.corpus.placing import key_columns, place_texts
from sparktopics.evaluation.drift import Arrivals, Drift
from sparktopics.library.layout import parquet_bytes, part_name
from sparktopics.library.model_files import copy_model
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.planning import Plan
from sparktopics.pipeline.writing import Tables, write_version
from sparktopics.spark.scopes import broadcast, cached


def update(
    job: Job, parent: Library, plan: Plan, difference: Difference, arrivals: Arrivals | None, drift: Drift
) -> Library:
    """Place the added and changed documents. The others keep their rows, and the model stays."""
    with ExitStack() as scope:
        draft = job.begin(scope, plan)
        with job.progress.stage("write"):
            placed = _place(job, parent, difference, arrivals, draft, scope)
            documents = difference.former_rows(are_untouched=True).unionByName(placed)
            feed = feed_between(difference.former_rows(are_untouched=False), placed)
            tables = Tables.kept(parent, parent)
            written = write_version(draft, parent, documents, difference.documents, tables, job.progress, feed)
            copy_model(parent, draft.folder)
        facts = written.over(parent.manifest | {"history": [], "resumed_after": None, "drift": asdict(drift)})
        return job.publish(draft, plan, written, parent.model, facts)


def _place(
    job: Job, parent: Library, difference: Difference, arrivals: Arrivals | None, draft: Draft, scope: ExitStack
) -> DataFrame:
    spark, count = job.spark, difference.added + difference.changed
    if not count:
        return difference.former.limit(0)
    if arrivals and len(arrivals.rows) == count:  # judging the drift has placed them all, so no worker need start
        names = [*key_columns(arrivals.rows.column_names), *parent.model.schema.names]
        file = draft.work / f"arrivals-{draft.run.id}" / part_name()
        file.write(parquet_bytes(arrivals.rows.select(names).rename_columns(difference.former.columns)))
        return spark.read.schema(difference.former.schema).parquet(file.pattern)
    model = scope.enter_context(broadcast(spark.sparkContext, parent.model))
    spread = spread_out(difference.arrivals, job.settings, count).rows
    return scope.enter_context(cached(place_texts(spread, parent.model.schema, lambda: model.value, are_members=False)))
