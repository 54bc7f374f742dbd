"""Turning what a job is given into its documents and its settings."""

import os
from collections.abc import Sequence

from pyspark.sql import DataFrame, SparkSession

from sparktopics.config.settings import Settings
from sparktopics.config.sources import FlatSettings, flatten, overlay, validate
from sparktopics.corpus.columns import ColumnSpec, select_columns
from sparktopics.corpus.export import Export, find_export
from sparktopics.corpus.files import column_names, read_documents
from sparktopics.errors import InputError, SettingsError
from sparktopics.library.reading import Library
from sparktopics.progress import log
from sparktopics.spark.executors import check_executors

PathName = str | os.PathLike[str]
#: A DataFrame, or the names of Parquet files and folders.
Source = DataFrame | PathName | Sequence[PathName]

_READING_SETTINGS = ("id_column", "text_column", "tokens_column", "partitions")


def list_export(spark: SparkSession, source: Source) -> Export:
    """Return the files that `source` stands for; none for a DataFrame. Raises InputError for a bad name or type."""
    if isinstance(source, DataFrame):
        return Export([], [], is_marked_done=False)
    names = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(names, Sequence) or not all(isinstance(name, str | os.PathLike) for name in names):
        raise InputError(f"The input must be a Spark DataFrame or paths, but its type is {type(source).__name__}.")
    return find_export(spark, [os.fspath(name) for name in names])


def open_export(spark: SparkSession, source: Source, export: Export, wanted: Sequence[ColumnSpec]) -> DataFrame:
    """Return the `wanted` columns of `source`, whose files are `export`, as `select_columns` gives them.

    Raises:
        InputError: A column is missing or of the wrong type, or a file is not Parquet.
        SettingsError: The executors lack what the driver has.
    """
    check_executors(spark)
    if isinstance(source, DataFrame):
        return select_columns(source, wanted)
    return read_documents(spark, export.files, wanted)


def open_source(spark: SparkSession, source: Source, wanted: Sequence[ColumnSpec]) -> DataFrame:
    """List and open `source` in one step, for jobs that have no quality gate. It only warns of an unfinished export."""
    export = list_export(spark, source)
    if export.unfinished:
        log.warning("The input may still be being written, as %s shows.", export.unfinished[0])
    return open_export(spark, source, export, wanted)


def source_columns(spark: SparkSession, source: Source) -> list[str]:
    """Return the names of the columns of a DataFrame, or of the first file."""
    if isinstance(source, DataFrame):
        return source.columns
    files = list_export(spark, source).files
    return column_names(files[0]) if files else []


def settings_for(library: Library | None, given: FlatSettings) -> Settings:
    """Return the settings `given`, over those that `library` has stored. Raises SettingsError if they are invalid."""
    settings = validate(given)
    if library is None:
        return settings
    try:
        return validate(overlay(flatten(library.metadata.settings), given))
    except SettingsError as error:
        raise SettingsError(f"{error} Settings that are not given come from the library's last run.") from None


def reading_settings(library: Library, given: FlatSettings, job: str) -> Settings:
    """Return the settings for a `job` that reads documents and fits nothing. Raises SettingsError for any other."""
    settings = settings_for(library, {"partitions": "auto", "label_column": None, "title_column": None} | given)
    if unused := [name for name in given if name not in _READING_SETTINGS]:
        raise SettingsError(f"{unused[0]} has no effect on {job}, whose settings are: {', '.join(_READING_SETTINGS)}.")
    return settings
