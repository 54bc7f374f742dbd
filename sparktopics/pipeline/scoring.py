"""`score`: placing other documents by a library's model, without changing the library."""

from pyspark.sql import DataFrame, SparkSession

from sparktopics.config.sources import FlatSettings
from sparktopics.corpus.columns import columns_in_use
from sparktopics.corpus.partitioning import partition_documents
from sparktopics.corpus.placing import check_content, place_texts
from sparktopics.library.reading import Library
from sparktopics.pipeline.inputs import Source, open_source, reading_settings
from sparktopics.pipeline.preflight import vacant_output
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate

#: As the progress log names them.
STEPS = ("read", "score")


@explained_failures()
def score(spark: SparkSession, source: Source, library: Library, given: FlatSettings) -> DataFrame:
    """Return the `documents` columns for `source`, lazily, with the settings `given`.

    Raises:
        InputError: The source cannot be read, or an id is null or repeated. That is checked at once.
        SettingsError: A setting has no effect on scoring, or names text where the model needs tokens or the reverse.
    """
    settings = reading_settings(library, given, "scoring")
    model = library.model
    check_content(model, settings)
    documents = open_source(spark, source, columns_in_use(settings))
    return place_texts(partition_documents(documents, settings).rows, model.schema, lambda: model)


@explained_failures()
def score_to_folder(
    spark: SparkSession, source: Source, library: str, output: str, given: FlatSettings, progress: Progress
) -> None:
    """Write the result of `score` as Parquet. Raises InputError unless `output` is new or empty, and can be written."""
    opened = Library(locate(spark, library))
    folder = vacant_output(spark, output, opened)
    with progress.stage("read"):
        placed = score(spark, source, opened, given)
    with progress.stage("score"):
        placed.write.mode("append").parquet(folder.uri)
