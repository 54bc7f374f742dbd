"""A version's tables as Spark DataFrames."""

from pyspark.sql import DataFrame, SparkSession

from sparktopics.library.reading import Library
from sparktopics.spark.files import read_files
from sparktopics.spark.frames import to_dataframe
from sparktopics.spark.session import get_or_start_session


def table_frame(library: Library, name: str) -> DataFrame:
    if name in ("topics", "hierarchy"):  # they may have labels that are not published yet
        return to_dataframe(get_or_start_session(), library.table(name))
    return published_table(get_or_start_session(), library, name)


def published_table(spark: SparkSession, library: Library, name: str) -> DataFrame:
    return read_files(spark, [library.folder(name)])
