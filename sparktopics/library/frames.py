"""A version's published tables as Spark DataFrames."""

from pyspark.sql import DataFrame, SparkSession

from sparktopics.library.reading import Library
from sparktopics.spark.files import read_files


def published_table(spark: SparkSession, library: Library, name: str) -> DataFrame:
    """Return the table `name` as it was published. Raises LibraryError if its files have changed since."""
    return read_files(spark, [library.folder(name)])
