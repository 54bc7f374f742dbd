"""What a job is given, as documents and settings."""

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
Source = DataFrame | PathName | Sequence[PathName]

_FOR_READING = ("id_column", "text_column", "tokens_column", "partitions")


def export_of(spark: SparkSession, source: Source) -> Export:
    """A DataFrame has no files."""
    if isinstance(source, DataFrame):
        return Export([], [], is_marked_done=False)
    names = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(names, Sequence) or not all(isinstance(name, str | os.PathLike) for name in names):
        raise InputError(f"The input must be a Spark DataFrame or paths, but its type is {type(source).__name__}.")
    return find_export(spark, [os.fspath(name) for name in names])


def open_export(spark: SparkSession, source: Source, export: Export, wanted: Sequence[ColumnSpec]) -> DataFrame:
    check_executors(spark)
    if isinstance(source, DataFrame):
        return select_columns(source, wanted)
    return read_documents(spark, export.files, wanted)


def open_source(spark: SparkSession, source: Source, wanted: Sequence[ColumnSpec]) -> DataFrame:
    """For jobs that have no quality gate."""
    export = export_of(spark, source)
    if export.unfinished:
        log.warning("The input may still be being written, as %s shows.", export.unfinished[0])
    return open_export(spark, source, export, wanted)


def columns_of(spark: SparkSession, source: Source) -> list[str]:
    if isinstance(source, DataFrame):
        return source.columns
    return [name for file in export_of(spark, source).files[:1] for name in column_names(file)]


def settings_for(library: Library | None, given: FlatSettings) -> Settings:
    """`given`, over the library's stored settings."""
    settings = validate(given)
    if library is None:
        return settings
    try:
        return validate(overlay(flatten(library.manifest["settings"]), given))
    except SettingsError as error:
        raise SettingsError(f"{error} Settings that are not given come from the library's last run.") from None


def reading_settings(library: Library, given: FlatSettings, job: str) -> Settings:
    """For a job that reads documents, but fits nothing."""
    settings = settings_for(library, {"partitions": "auto", "label_column": None, "title_column": None} | given)
    if unused := [name for name in given if name not in _FOR_READING]:
        raise SettingsError(f"{unused[0]} has no effect on {job}, whose settings are: {', '.join(_FOR_READING)}.")
    return settings
