"""`changes`: writing the change feed since an earlier version."""

from pyspark.sql import SparkSession

from sparktopics.incremental.feed_history import changes_since
from sparktopics.library.reading import Library
from sparktopics.pipeline.preflight import vacant_output
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate


@explained_failures()
def write_changes(spark: SparkSession, library: str, since: str, output: str) -> Library:
    """Write the feed from the version `since` to the current one into the folder `output`, and return the current one.

    Raises:
        InputError: `output` is not empty, or cannot be written.
        LibraryError: There is no such version, or the feed's readers need a full reload.
    """
    current = Library(locate(spark, library))
    folder = vacant_output(spark, output, current)
    changes_since(spark, current, since).write.mode("append").parquet(folder.uri)
    return current
