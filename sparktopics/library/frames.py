"""A version's tables as Spark DataFrames."""

from pyspark.sql import DataFrame, SparkSession

from sparktopics.errors import LibraryError
from sparktopics.library.reading import Library
from sparktopics.spark.frames import frame_of
from sparktopics.spark.session import any_session
from sparktopics.storage.location import Location


def table_frame(library: Library, name: str) -> DataFrame:
    folder, spark = library.folder(name), any_session()
    if name in ("topics", "hierarchy"):  # they may have labels that are not published yet
        return frame_of(spark, library.table(name))
    return published_documents(spark, library) if name == "documents" else read_table(spark, folder)


def read_table(spark: SparkSession, folder: Location) -> DataFrame:
    return spark.read.options(ignoreCorruptFiles=False, ignoreMissingFiles=False).parquet(folder.pattern)


def published_documents(spark: SparkSession, library: Library) -> DataFrame:
    """A lost file must not pass for documents that were never there."""
    folder = library.folder("documents")
    if not (size := bytes_in(folder)) or size != library.manifest.get("document_bytes", size):
        raise LibraryError(f"The table {folder} is missing or damaged: its files are not those that were written.")
    return read_table(spark, folder)


def bytes_in(folder: Location) -> int:
    return sum(entry.size for entry in folder.children() if entry.name.startswith("part-")) if folder.entry() else 0
