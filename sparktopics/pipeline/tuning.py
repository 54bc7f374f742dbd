"""Comparing models and numbers of topics."""

from collections.abc import Sequence

from pyspark.sql import SparkSession

from sparktopics.config.sources import FlatSettings, validate
from sparktopics.corpus.columns import columns_in_use
from sparktopics.evaluation.comparison import compare
from sparktopics.evaluation.results import Tuning
from sparktopics.pipeline import preparing
from sparktopics.pipeline.sources import Source, open_source
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures

STAGES = (*preparing.STAGES, "compare")


@explained_failures()
def tune(
    spark: SparkSession,
    source: Source,
    models: Sequence[str],
    counts: Sequence[int],
    seeds: int,
    given: FlatSettings,
    progress: Progress,
) -> Tuning:
    settings = validate(given | {"topics": "auto"})
    documents = open_source(spark, source, columns_in_use(settings))
    with preparing.prepared(documents, settings, progress) as ready, progress.stage("compare"):
        return Tuning(list(compare(ready.corpus, models, sorted(counts), seeds, settings)))
