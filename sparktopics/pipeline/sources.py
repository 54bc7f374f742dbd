"""What a job is given, as documents and settings."""

import os
from collections.abc import Sequence
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from sparktopics.corpus.columns import select_documents
from sparktopics.corpus.files import find_files, read_documents
from sparktopics.errors import InputError, SettingsError
from sparktopics.library.reading import Library
from sparktopics.settings import Layer, Settings, flatten, overlay, validate

PathName = str | os.PathLike[str]
Source = DataFrame | PathName | Sequence[PathName]


def open_source(spark: SparkSession, source: Source, settings: Settings) -> tuple[DataFrame, list[dict[str, Any]]]:
    """The documents, and the files that they come from."""
    if isinstance(source, DataFrame):
        return select_documents(source, settings), []
    names = [source] if isinstance(source, str | os.PathLike) else source
    if not isinstance(names, Sequence) or not all(isinstance(name, str | os.PathLike) for name in names):
        raise InputError(f"The input must be a Spark DataFrame or paths, but its type is {type(source).__name__}.")
    files = find_files(spark, [os.fspath(name) for name in names])
    return read_documents(spark, files, settings), [{"path": str(file.location), "bytes": file.size} for file in files]


def settings_for(library: Library | None, given: Layer) -> Settings:
    """`given`, over the library's stored settings."""
    settings = validate(given)
    if library is None:
        return settings
    try:
        return validate(overlay(flatten(library.manifest["settings"]), given))
    except SettingsError as error:
        raise SettingsError(f"{error} Settings that are not given come from the library's last run.") from None
