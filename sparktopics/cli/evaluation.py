"""The commands that measure quality: `evaluate` and `tune`.

The parameters `labels`, `counts` and `models` are not named as their flags are, or they would be taken for settings.
"""

import json
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from sparktopics.api import open_library
from sparktopics.cli.options import (
    AsJson,
    Assignments,
    Config,
    IdColumn,
    Inputs,
    Language,
    LibraryArgument,
    Master,
    MaxDf,
    MinDf,
    Output,
    Partitions,
    StopWords,
    TextColumn,
    TokensColumn,
    error_console,
    given_settings,
    setting,
)
from sparktopics.config import sources
from sparktopics.report import terminal
from sparktopics.report.live import showing_progress
from sparktopics.storage.location import Location

if TYPE_CHECKING:
    from sparktopics.evaluation.results import Evaluation, Tuning


def evaluate(
    context: typer.Context,
    library: LibraryArgument,
    truth: Annotated[list[str], typer.Option(metavar="INPUT", help="Parquet with ids, classes and perhaps text.")],
    labels: Annotated[str, typer.Option("--label-column", metavar="NAME", help="The expert classes.")],
    parent_column: Annotated[str | None, typer.Option(metavar="NAME", help="Broader classes, for the levels.")] = None,
    output: Output = "sparktopics-evaluation",
    as_json: AsJson = False,
    id_column: IdColumn = None,
    text_column: TextColumn = None,
    tokens_column: TokensColumn = None,
    partitions: Partitions = None,
    master: Master = None,
    assignments: Assignments = None,
) -> None:
    """Judge the library's topics, clusters and levels against expert classes. The library is unchanged."""
    given, spark_settings = given_settings(context)
    from sparktopics.pipeline import evaluating, evaluation_files, startup

    with startup.session_for_command(spark_settings) as spark:
        with showing_progress(error_console(), len(evaluating.STEPS)) as progress:
            opened = open_library(library)
            folder = evaluation_files.output_folder(spark, output, opened)
            result = evaluating.evaluate(spark, opened, truth, labels, parent_column, given, progress)
        _print_result(result, evaluation_files.save(result, folder), as_json)


def tune(
    context: typer.Context,
    inputs: Inputs,
    counts: Annotated[str, typer.Option("--topics", metavar="N,N", help="The numbers of topics to compare.")],
    models: Annotated[str, typer.Option("--models", "--model", metavar="NAME,NAME", help="The models.")] = "lda,plsa",
    seeds: Annotated[int, typer.Option(min=1, metavar="N", help="Runs of each; stability needs two.")] = 3,
    label_column: Annotated[str | None, typer.Option(metavar="NAME", help="Expert classes to judge by.")] = None,
    output: Output = "sparktopics-tuning",
    as_json: AsJson = False,
    id_column: IdColumn = None,
    text_column: TextColumn = None,
    tokens_column: TokensColumn = None,
    language: Language = None,
    stop_words: StopWords = None,
    min_df: MinDf = None,
    max_df: MaxDf = None,
    seed: Annotated[str | None, setting("seed", "N")] = None,
    partitions: Partitions = None,
    master: Master = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Compare models and numbers of topics on one matrix, and recommend one of each."""
    model_names = sources.candidates("model", models)
    topic_counts = sources.candidates("topics", counts)
    given, spark_settings = given_settings(context)
    from sparktopics.pipeline import evaluation_files, startup, tuning

    with startup.session_for_command(spark_settings) as spark:
        with showing_progress(error_console(), len(tuning.STEPS)) as progress:
            folder = evaluation_files.output_folder(spark, output)
            result = tuning.tune(spark, inputs, model_names, topic_counts, seeds, given, progress)
        _print_result(result, evaluation_files.save(result, folder), as_json)


def _print_result(result: "Evaluation | Tuning", files: list[Location], as_json: bool) -> None:
    """Print `result`, and say which `files` it was saved in."""
    from sparktopics.report import evaluation

    if as_json:
        print(json.dumps(result.as_json()))
    else:
        evaluation.show(result, Console())
    error_console().print(terminal.plain(f"Wrote {' and '.join(map(str, files))}"), soft_wrap=True)
