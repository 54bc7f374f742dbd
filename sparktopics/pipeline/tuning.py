"""`tune`: comparing models and numbers of topics on one corpus."""

from collections.abc import Sequence

from pyspark.sql import SparkSession

from sparktopics.config.sources import FlatSettings, validate
from sparktopics.corpus.columns import columns_in_use
from sparktopics.evaluation.comparison import compare
from sparktopics.evaluation.results import Tuning
from sparktopics.pipeline import preparing
from sparktopics.pipeline.inputs import Source, open_source
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures

#: As the progress log names them.
STEPS = (*preparing.STEPS, "compare")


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
    """Train each of `models` with each of the `counts` of topics, `seeds` times, and return their measures.

    Raises:
        InputError: The source cannot be read, or has too little text to compare by.
        SettingsError: A setting in `given` is invalid, or a model would not fit in memory.
    """
    settings = validate(given | {"topics": "auto"})
    documents = open_source(spark, source, columns_in_use(settings))
    with preparing.prepared(documents, settings, progress) as prepared, progress.stage("compare"):
        return Tuning(list(compare(prepared.corpus, models, sorted(counts), seeds, settings)))
