"""The Python interface. Spark and numba are imported only by the calls that need them."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from sparktopics.errors import LibraryError, SettingsError
from sparktopics.library import maintenance
from sparktopics.library.reading import Library
from sparktopics.library.runs import Run
from sparktopics.progress import Progress
from sparktopics.storage.arrow import locate_without_spark
from sparktopics.storage.location import Location, scheme_of

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

    from sparktopics.evaluation.results import Evaluation, Tuning
    from sparktopics.pipeline.inputs import PathName, Source


def index(source: Source, library: PathName, **settings: Any) -> Library:
    """Build `library` from a Spark DataFrame or from Parquet paths, or bring it up to date.

    `settings` are the command's, as in `topics=100` or `training={"max_rounds": 50}`.
    """
    from sparktopics.pipeline.indexing import build

    with recorded_refusal(library):
        spark, given = _session_and_settings(source, settings)
    return build(spark, source, os.fspath(library), given, Progress())


def score(source: Source, library: Library | PathName, **settings: Any) -> DataFrame:
    """The `documents` columns for other documents, as a lazy DataFrame. The library is unchanged."""
    from sparktopics.pipeline import scoring

    spark, given = _session_and_settings(source, settings)
    return scoring.score(spark, source, _opened(library), given)


def changes(library: Library | PathName, since: str | int) -> DataFrame:
    """The upserts and deletes from the version `since` to the library's, as a lazy DataFrame."""
    from sparktopics.incremental import feed_history
    from sparktopics.pipeline import startup

    return feed_history.changes_since(startup.get_session({}), _opened(library), since)


def rollback(library: PathName, version: str | int | None = None) -> Library:
    """Publish a new version with the content of an old one: by default, the one before."""
    from sparktopics.pipeline import startup
    from sparktopics.pipeline.rollback import roll_back

    return roll_back(startup.get_session({}), os.fspath(library), version, Progress())


def prune(library: PathName, keep: int) -> list[str]:
    """Delete all but the last `keep` versions. Returns those that were deleted."""
    return maintenance.prune(locate_library(library), keep)


def label(library: PathName, node_id: int, text: str) -> None:
    """Name a topic or a node. An empty text takes the name back."""
    maintenance.label(locate_library(library), node_id, text)


def evaluate(
    library: Library | PathName, truth: Source, label_column: str, parent_column: str | None = None, **settings: Any
) -> Evaluation:
    """Judge a library's topics, clusters and levels against the expert classes in `truth`."""
    from sparktopics.pipeline import evaluating

    spark, given = _session_and_settings(truth, settings)
    return evaluating.evaluate(spark, _opened(library), truth, label_column, parent_column, given, Progress())


def tune(
    source: Source, topics: Sequence[int], models: Sequence[str] = ("lda", "plsa"), seeds: int = 3, **settings: Any
) -> Tuning:
    """Compare each model with each number of topics. `settings` are `index`'s, but labels judge and do not seed."""
    from sparktopics.config.sources import candidates
    from sparktopics.pipeline import tuning

    if not isinstance(seeds, int) or seeds < 1:
        raise SettingsError(f"seeds cannot be {seeds!r}. It is a whole number from 1.")
    grid = candidates("model", settings.pop("model", models)), candidates("topics", topics)
    spark, given = _session_and_settings(source, settings)
    return tuning.tune(spark, source, *grid, seeds, given, Progress())


def open_library(library: PathName) -> Library:
    """The current version. It is read through Spark if a session is running, and otherwise with no JVM."""
    return Library(locate_library(library))


def locate_library(library: PathName) -> Location:
    """Through Spark if a session is running, and otherwise with no JVM."""
    name = os.fspath(library)
    if spark := _session():
        from sparktopics.storage.hadoop import locate

        return locate(spark, name)
    try:
        return locate_without_spark(name)
    except (OSError, ValueError) as error:
        raise LibraryError(f"{name} cannot be read without a running Spark session: {error}") from None


@contextmanager
def recorded_refusal(library: PathName) -> Iterator[None]:
    """For what may fail before a run has begun, such as its settings or Spark's start: that is recorded in `runs/` too.

    With no session, a library on a remote store is out of reach.
    """
    try:
        yield
    except BaseException as error:
        with suppress(Exception):  # the first failure is the one to report
            if _session() or scheme_of(os.fspath(library)) in (None, "file"):
                Run(locate_library(library)).record_failure(error)
        raise


def _session() -> SparkSession | None:
    if "pyspark" not in sys.modules:
        return None
    from sparktopics.spark.session import running_session

    return running_session()


def _opened(library: Library | PathName) -> Library:
    return library if isinstance(library, Library) else open_library(library)


def _session_and_settings(source: Source, settings: dict[str, Any]) -> tuple[SparkSession, dict[str, Any]]:
    from pyspark.sql import DataFrame

    from sparktopics.config.sources import flatten, split_spark_settings, validate
    from sparktopics.pipeline.startup import get_session
    from sparktopics.spark.session import check_classic

    given, spark_settings = split_spark_settings(flatten(settings))
    validate(given)
    check_classic(source)
    return source.sparkSession if isinstance(source, DataFrame) else get_session(spark_settings), given
