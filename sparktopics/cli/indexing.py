"""The commands that build and use a library: `index`, `score`, `demo` and `show`."""

import json
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import pyarrow.parquet as pq
import typer
from rich.console import Console

from sparktopics.api import recording_early_failure
from sparktopics.cli.options import (
    AsJson,
    Assignments,
    Config,
    IdColumn,
    Inputs,
    Language,
    LibraryArgument,
    LibraryOption,
    Master,
    MaxDf,
    MinDf,
    NewFolder,
    Partitions,
    StopWords,
    TextColumn,
    TokensColumn,
    error_console,
    given_settings,
    located_library,
    print_line,
    setting,
)
from sparktopics.config.sources import FlatSettings
from sparktopics.errors import SparkTopicsError
from sparktopics.library.reading import Library
from sparktopics.report import terminal
from sparktopics.report.live import showing_progress
from sparktopics.spark.submit import is_submitted
from sparktopics.storage.arrow import ARROW_SCHEMES


def index(
    context: typer.Context,
    inputs: Inputs,
    library: LibraryOption,
    id_column: IdColumn = None,
    text_column: TextColumn = None,
    tokens_column: TokensColumn = None,
    label_column: Annotated[str | None, setting("label_column", "NAME")] = None,
    title_column: Annotated[str | None, setting("title_column", "NAME")] = None,
    language: Language = None,
    stop_words: StopWords = None,
    min_df: MinDf = None,
    max_df: MaxDf = None,
    model: Annotated[str | None, setting("model", "NAME")] = None,
    topics: Annotated[str | None, setting("topics", "N")] = None,
    clusters: Annotated[str | None, setting("clusters", "N")] = None,
    levels: Annotated[str | None, setting("levels", "N,N")] = None,
    seed: Annotated[str | None, setting("seed", "N")] = None,
    partitions: Partitions = None,
    refit: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="Train again: auto (on drift), never or always.", show_default="auto"),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Publish although the quality gate objects.")] = False,
    as_json: AsJson = False,
    master: Master = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Build the library, or bring it up to date. Settings that are not given are those of its last run."""
    try:
        built = _run_index(inputs, library, lambda: given_settings(context))
    except SparkTopicsError as error:
        if as_json:
            print(json.dumps({"outcome": error.outcome, "exit_code": error.exit_code, "message": str(error)}))
        raise
    if as_json:
        print(json.dumps(_outcome_json(built)))
    else:
        print_line(terminal.describe_outcome(built))
        terminal.show_report_path(built, Console())


def score(
    context: typer.Context,
    inputs: Inputs,
    library: LibraryOption,
    output: NewFolder,
    id_column: IdColumn = None,
    text_column: TextColumn = None,
    tokens_column: TokensColumn = None,
    partitions: Partitions = None,
    master: Master = None,
    assignments: Assignments = None,
) -> None:
    """Place other documents in the library's topics, clusters and tree. The library is unchanged."""
    given, spark_settings = given_settings(context)
    from sparktopics.pipeline import scoring, startup

    with (
        showing_progress(error_console(), len(scoring.STEPS)) as progress,
        startup.session_for_command(spark_settings) as spark,
    ):
        scoring.score_to_folder(spark, inputs, library, output, given, progress)


def demo(library: LibraryOption = "demo-library") -> None:
    """Index the API documentation of NumPy, SciPy and PySpark, and show the result."""
    from sparktopics.pipeline.demo import demo_corpus

    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "documentation.parquet")
        pq.write_table(demo_corpus(), corpus)
        built = _run_index([f"file://{corpus}"], library, read_settings=lambda: ({}, {}))
    terminal.show(built, Console())


def show(context: typer.Context, library: LibraryArgument, assignments: Assignments = None) -> None:
    """Show a library's clusters, strays, topics with their zones, and tree. Needs no JVM where pyarrow can read."""
    with located_library(context, library, schemes_without_spark=ARROW_SCHEMES) as root:
        terminal.show(Library(root), Console())


def _run_index(
    inputs: list[str], library: str, read_settings: Callable[[], tuple[FlatSettings, dict[str, str]]]
) -> Library:
    """Start Spark and index `inputs`. The settings are read in here, so that a bad one is recorded as a failed run."""
    with ExitStack() as scope:
        with recording_early_failure(library):
            try:
                given, spark_settings = read_settings()
            except SparkTopicsError:
                if is_submitted():  # then a session can reach the library, to record the refusal
                    from sparktopics.spark.session import get_or_start_session

                    get_or_start_session()
                raise
            from sparktopics.pipeline import indexing, startup

            progress = scope.enter_context(showing_progress(error_console(), len(indexing.STEPS)))
            spark = scope.enter_context(startup.session_for_command(spark_settings))
        return indexing.build(spark, inputs, library, given, progress)  # which records its own failures


def _outcome_json(library: Library) -> dict[str, Any]:
    """What `index --json` prints after a run that succeeded."""
    summary = library.summary()
    if library.is_new:
        return {"outcome": "published", "exit_code": 0} | summary
    # The rest of the summary describes an earlier run.
    return {"outcome": "unchanged", "exit_code": 0} | {name: summary[name] for name in ("library", "version", "counts")}
