"""Placing other documents in a library's topics."""

from pyspark.sql import DataFrame, SparkSession

from sparktopics.config.sources import FlatSettings
from sparktopics.corpus.columns import columns_in_use
from sparktopics.corpus.partitioning import partition_documents
from sparktopics.corpus.placing import check_content, place_texts
from sparktopics.errors import InputError
from sparktopics.library.reading import Library
from sparktopics.pipeline.preflight import check_writable
from sparktopics.pipeline.sources import Source, open_source, reading_settings
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate
from sparktopics.storage.location import Location

STAGES = ("read", "score")


@explained_failures()
def score(spark: SparkSession, source: Source, library: Library, given: FlatSettings) -> DataFrame:
    """The `documents` columns, lazily. The ids are checked at once."""
    settings = reading_settings(library, given, "scoring")
    model = library.model
    check_content(model, settings)
    documents = open_source(spark, source, columns_in_use(settings))
    return place_texts(partition_documents(documents, settings).rows, model.schema, lambda: model)


@explained_failures()
def score_to_folder(
    spark: SparkSession, source: Source, library: str, output: str, given: FlatSettings, progress: Progress
) -> None:
    opened = Library(locate(spark, library))
    folder = vacant_output(spark, output, opened)
    with progress.stage("read"):
        placed = score(spark, source, opened, given)
    with progress.stage("score"):
        placed.write.mode("append").parquet(folder.uri)


def vacant_output(spark: SparkSession, name: str, library: Library) -> Location:
    folder = locate(spark, name)
    if not folder.is_vacant():
        raise InputError(f"The output {folder} is not an empty folder, so nothing will be written there.")
    if folder.is_within(library.root):
        raise InputError(f"The output {folder} is inside the library, which this command never changes.")
    check_writable(spark, folder, "output")
    return folder
