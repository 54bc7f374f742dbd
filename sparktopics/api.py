"""The Python interface. Spark and numba are imported only by the calls that need them."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sparktopics.errors import LibraryError, SettingsError
from sparktopics.library.reading import Library
from sparktopics.progress import Progress
from sparktopics.storage.arrow import ArrowLocation
from sparktopics.storage.location import without_secrets

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

    from sparktopics.evaluation.results import Evaluation, Tuning
    from sparktopics.pipeline.sources import PathName, Source


def index(source: Source, library: PathName, **settings: Any) -> Library:
    """Build a new version of `library` from a Spark DataFrame, or from Parquet paths, and publish it.

    `settings` are the command's, as in `topics=100` or `training={"max_rounds": 50}`.
    """
    from sparktopics.pipeline.indexing import build

    spark, given = _session_and_settings(source, settings)
    return build(spark, source, os.fspath(library), given, Progress())


def score(source: Source, library: Library | PathName, **settings: Any) -> DataFrame:
    """The `documents` columns for other documents, as a lazy DataFrame. The library is unchanged."""
    from sparktopics.pipeline import scoring

    spark, given = _session_and_settings(source, settings)
    return scoring.score(spark, source, library if isinstance(library, Library) else open_library(library), given)


def evaluate(
    library: Library | PathName, truth: Source, label_column: str, parent_column: str | None = None, **settings: Any
) -> Evaluation:
    """Judge a library's topics, clusters and levels against the expert classes in `truth`."""
    from sparktopics.pipeline import evaluating

    spark, given = _session_and_settings(truth, settings)
    opened = library if isinstance(library, Library) else open_library(library)
    return evaluating.evaluate(spark, opened, truth, label_column, parent_column, given, Progress())


def tune(
    source: Source, topics: Sequence[int], models: Sequence[str] = ("lda", "plsa"), seeds: int = 3, **settings: Any
) -> Tuning:
    """Compare each model with each number of topics. `settings` are `index`'s, but labels judge and do not seed."""
    from sparktopics.pipeline import tuning
    from sparktopics.settings import candidates

    if not isinstance(seeds, int) or seeds < 1:
        raise SettingsError(f"seeds cannot be {seeds!r}. It is a whole number from 1.")
    grid = candidates("model", settings.pop("model", models)), candidates("topics", topics)
    spark, given = _session_and_settings(source, settings)
    return tuning.tune(spark, source, *grid, seeds, given, Progress())


def open_library(library: PathName) -> Library:
    """The current version. It is read through Spark if a session is running, and otherwise with no JVM."""
    name = os.fspath(library)
    if "pyspark" in sys.modules:
        from sparktopics.spark.session import running_session
        from sparktopics.storage.hadoop import locate

        if spark := running_session():
            return Library(locate(spark, name))
    try:
        return Library(ArrowLocation.of(name))
    except (OSError, ValueError) as error:
        raise LibraryError(f"{without_secrets(name)} cannot be read: {without_secrets(str(error))}") from None


def _session_and_settings(source: Source, settings: dict[str, Any]) -> tuple[SparkSession, dict[str, Any]]:
    from pyspark.sql import DataFrame

    from sparktopics.pipeline.startup import ready_session
    from sparktopics.settings import flatten, split_spark_settings, validate

    given, spark_settings = split_spark_settings(flatten(settings))
    validate(given)
    return source.sparkSession if isinstance(source, DataFrame) else ready_session(spark_settings), given
