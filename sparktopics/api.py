"""The Python interface, which the package exports. docs/python.md introduces it.

A *library* is a folder of published versions, each with its tables, model and report. A *source* of documents is a
Spark DataFrame, or one or more paths of Parquet files or folders.

A DataFrame's own session is used. Otherwise the calls that need Spark use the running session, or start one and leave
it running. Spark and numba are imported only by those calls. Progress goes to the `sparktopics` logger.
"""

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
from sparktopics.storage.location import Location, uri_scheme

if TYPE_CHECKING:
    import pyarrow as pa
    from pyspark.sql import DataFrame, SparkSession

    from sparktopics.evaluation.results import Evaluation, Tuning
    from sparktopics.pipeline.inputs import PathName, Source


def index(source: Source, library: PathName, **settings: Any) -> Library:
    """Build a library from documents, or bring an existing one up to date with them.

    Args:
        source: The whole corpus, as a DataFrame or Parquet paths. A document that it no longer has is deleted.
        library: The library's folder or URI.
        **settings: Those of docs/settings.md, as in `topics=100` or `training={"max_rounds": 50}`. Any that is not
            given keeps its value from the library's last run. `refit` and `force` apply to this run only. So do
            `master` and Spark's own settings, which are ignored with a warning if a session is running already.

    Returns:
        The current version. Its `is_new` is False if nothing had changed, so that nothing was published.

    Raises:
        InputError: The documents cannot be read or used, as when a column is missing or an id is repeated.
        SettingsError: A setting is unknown or invalid, or the session is one of Spark Connect.
        LibraryError: The folder holds something other than a library, or its current version is damaged.
        HeldBack: The quality gate objects to the result. `force=True` publishes it anyway.
        SparkTopicsError: The run failed in another way. After any error, what was published stays as it was.

    Example:
        >>> library = sparktopics.index("articles.parquet", "lib", topics=20)
        >>> library.topics.select(["topic_id", "label"])
    """
    from sparktopics.pipeline.indexing import build

    with recording_early_failure(library):
        spark, given = _session_and_settings(source, settings)
    return build(spark, source, os.fspath(library), given, Progress())


def score(source: Source, library: Library | PathName, **settings: Any) -> DataFrame:
    """Place other documents in a library's topics, clusters and hierarchy. The library is unchanged.

    Args:
        source: The documents, as a DataFrame or Parquet paths.
        library: An opened version; or a library's folder or URI, for its current version.
        **settings: `id_column`, `text_column` or `tokens_column`, where they differ from the library's; `partitions`;
            and Spark's settings, as for `index`.

    Returns:
        A lazy DataFrame with the columns of the `documents` table. The ids are checked at once.

    Raises:
        InputError: The documents cannot be read, or an id is null or repeated.
        SettingsError: A setting is invalid or has no effect on scoring, or names text where the library was made from
            tokens, or the reverse.
        LibraryError: There is no such library, or its model is damaged.

    Example:
        >>> placed = sparktopics.score(new_articles, "lib")
        >>> placed.select("doc_id", "top_topic", "is_stray").show()
    """
    from sparktopics.pipeline import scoring

    spark, given = _session_and_settings(source, settings)
    return scoring.score(spark, source, _as_library(library), given)


def changes(library: Library | PathName, since: str | int) -> DataFrame:
    """Return the upserts and deletes that bring a copy of an earlier version's `documents` up to date.

    Args:
        library: The version to reach; or a library's folder or URI, for its current version.
        since: The version that the copy is of, by its number or name.

    Returns:
        A lazy DataFrame with the columns of the `changes` table: the feeds of all the later versions, as one.

    Raises:
        LibraryError: There is no such library or version; or the copy needs a full reload, as when a version in
            between has been pruned.
    """
    from sparktopics.incremental import feed_history
    from sparktopics.pipeline import startup

    return feed_history.changes_since(startup.get_session({}), _as_library(library), since)


def rollback(library: PathName, version: str | int | None = None) -> Library:
    """Publish a new version with the content and settings of an old one. This also mends a damaged current version.

    Args:
        library: The library's folder or URI.
        version: The version to bring back, by its number or name. By default it is the one before the current
            content, so that each further rollback goes one further back.

    Returns:
        The new version.

    Raises:
        LibraryError: There is no such library or version, or that version is damaged or is the current one.
    """
    from sparktopics.pipeline import startup
    from sparktopics.pipeline.rollback import roll_back

    return roll_back(startup.get_session({}), os.fspath(library), version, Progress())


def prune(library: PathName, keep: int) -> list[str]:
    """Delete a library's old versions, and what killed runs left behind. Labels stay. It starts no Spark session.

    Args:
        library: The library's folder or URI.
        keep: How many of the latest versions stay, from 1. A damaged one does not count.

    Returns:
        The deleted folders, such as `versions/000001-1eb47488068e`, oldest first.

    Raises:
        SettingsError: `keep` is below 1.
        LibraryError: There is no such library, it cannot be written, or its current version is damaged.
    """
    return maintenance.prune(locate_library(library), keep)


def label(library: PathName, node_id: int, text: str) -> None:
    """Name a topic or a node of the hierarchy. It starts no Spark session.

    The name shows at once in `Library.topics` and `Library.hierarchy`, and the next `index` publishes it.

    Args:
        library: The library's folder or URI.
        node_id: A `topic_id` or a `node_id` of the current version.
        text: The name. An empty text takes it back.

    Raises:
        InputError: There is no such id, or the text is too long.
        LibraryError: There is no such library, or it cannot be written.
    """
    maintenance.label(locate_library(library), node_id, text)


def evaluate(
    library: Library | PathName, truth: Source, label_column: str, parent_column: str | None = None, **settings: Any
) -> Evaluation:
    """Judge a library's topics, clusters and levels against classes that experts gave. The library is unchanged.

    Args:
        library: An opened version; or a library's folder or URI, for its current version.
        truth: Ids and classes, as a DataFrame or Parquet paths. If it has text too, the model places its documents,
            whether or not they were indexed. Otherwise they are looked up in the library by id.
        label_column: The column of classes in `truth`.
        parent_column: A column of broader classes, against which the hierarchy's levels are judged too.
        **settings: Those that `score` takes, for reading `truth`.

    Returns:
        The measures, which docs/evaluation.md defines, and the contingency tables behind them.

    Raises:
        InputError: `truth` cannot be read, has no labels, or has neither text nor an id that is in the library.
        SettingsError: `label_column` is empty, or a setting is invalid or has no effect on evaluating.
        LibraryError: There is no such library, or it is damaged.

    Example:
        >>> evaluation = sparktopics.evaluate("lib", "truth.parquet", "label")
        >>> {row["grouping"]: row["f"] for row in evaluation.rows}
    """
    from sparktopics.pipeline import evaluating

    spark, given = _session_and_settings(truth, settings)
    return evaluating.evaluate(spark, _as_library(library), truth, label_column, parent_column, given, Progress())


def tune(
    source: Source, topics: Sequence[int], models: Sequence[str] = ("lda", "plsa"), seeds: int = 3, **settings: Any
) -> Tuning:
    """Train each model with each number of topics on one corpus, and compare them. No library is written.

    Args:
        source: The documents, as a DataFrame or Parquet paths.
        topics: The numbers of topics to compare.
        models: The values of the setting `model` to compare. A `model` among the settings replaces them.
        seeds: How many times to train each, from different seeds. Stability is measured only with two or more.
        **settings: Those of `index`. But the classes in a `label_column` judge the topics, and do not seed them.

    Returns:
        The measures of each model and number of topics, and a `recommendation`.

    Raises:
        InputError: The documents cannot be read, or have too little text to compare by.
        SettingsError: An argument or a setting is invalid, or a model would not fit in memory.

    Example:
        >>> tuning = sparktopics.tune("articles.parquet", topics=[10, 20, 40], models=["lda"])
        >>> tuning.recommendation["topics"]
    """
    from sparktopics.config.sources import candidates
    from sparktopics.pipeline import tuning

    if not isinstance(seeds, int) or seeds < 1:
        raise SettingsError(f"seeds cannot be {seeds!r}. It is a whole number from 1.")
    model_names = candidates("model", settings.pop("model", models))
    topic_counts = candidates("topics", topics)
    spark, given = _session_and_settings(source, settings)
    return tuning.tune(spark, source, model_names, topic_counts, seeds, given, Progress())


def demo_corpus() -> pa.Table:
    """Make the corpus that `sparktopics demo` indexes: the API documentation of NumPy, SciPy and PySpark.

    Returns:
        About 2,000 rows of `doc_id`, `text` and `label`, which is the name of the module. They depend on the installed
        versions of those packages.
    """
    from sparktopics.pipeline import demo

    return demo.demo_corpus()


def open_library(library: PathName) -> Library:
    """Open a library's current version. It is read through Spark if a session is running, and otherwise with no JVM.

    Args:
        library: The library's folder or URI.

    Returns:
        The version, with its tables and model. It stays with that version, whatever is published later.

    Raises:
        LibraryError: There is no such library, it is of a newer format, its manifest is damaged, or only Spark can
            reach it and no session is running.

    Example:
        >>> library = sparktopics.open_library("lib")
        >>> library.model.transform(["a new text"])
    """
    return Library(locate_library(library))


# The rest is not exported. The command line shares the first two.


def locate_library(library: PathName) -> Location:
    """Return the folder at the path or URI `library`: through Spark if a session is running, and otherwise with no JVM.

    Raises:
        LibraryError: No session is running, and the folder cannot be reached without one.
    """
    name = os.fspath(library)
    if spark := _running_session():
        from sparktopics.storage.hadoop import locate

        return locate(spark, name)
    try:
        return locate_without_spark(name)
    except (OSError, ValueError) as error:
        raise LibraryError(f"{name} cannot be read without a running Spark session: {error}") from None


@contextmanager
def recording_early_failure(library: PathName) -> Iterator[None]:
    """Record any error of the block as a failed run in the `runs/` of `library`, and raise it again.

    This is for what may fail before a run has begun, such as its settings or Spark's start. With no session, a library
    on a remote store is out of reach, and nothing is recorded.
    """
    try:
        yield
    except BaseException as error:
        with suppress(Exception):  # the first failure is the one to report
            if _running_session() or uri_scheme(os.fspath(library)) in (None, "file"):
                Run(locate_library(library)).record_failure(error)
        raise


def _running_session() -> SparkSession | None:
    """The running session, if any. None can be running unless pyspark is imported, so this never imports it."""
    if "pyspark" not in sys.modules:
        return None
    from sparktopics.spark.session import running_session

    return running_session()


def _as_library(library: Library | PathName) -> Library:
    return library if isinstance(library, Library) else open_library(library)


def _session_and_settings(source: Source, settings: dict[str, Any]) -> tuple[SparkSession, dict[str, Any]]:
    """Check a call's keywords. Return the session for `source`, and our own settings by their dotted names."""
    from pyspark.sql import DataFrame

    from sparktopics.config.sources import flatten, split_spark_settings, validate
    from sparktopics.pipeline.startup import get_session, warn_of_ignored_settings
    from sparktopics.spark.session import check_classic

    given, spark_settings = split_spark_settings(flatten(settings))
    validate(given)
    check_classic(source)
    if not isinstance(source, DataFrame):
        return get_session(spark_settings), given
    warn_of_ignored_settings(source.sparkSession, spark_settings)
    return source.sparkSession, given
