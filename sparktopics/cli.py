"""The command line. Commands import Spark themselves, so that `--help`, `show` and a mistyped setting are quick."""

import json
import logging
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import pyarrow.parquet as pq
import typer
from rich.console import Console
from rich.text import Text

from sparktopics import settings
from sparktopics.api import open_library
from sparktopics.errors import SparkTopicsError
from sparktopics.library.reading import Library
from sparktopics.report import terminal
from sparktopics.report.live import reporting
from sparktopics.settings import Layer
from sparktopics.storage.location import Location

if TYPE_CHECKING:
    from sparktopics.evaluation.results import Evaluation, Tuning

#: With no handler on the root logger, py4j prints a stack trace for every call to a JVM that has died.
_SILENCE = logging.NullHandler()

app = typer.Typer(
    help="Topics, strays, clusters and a hierarchy for a Parquet corpus, on Spark.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _setting(name: str, metavar: str) -> Any:
    description, default = settings.descriptions()[name], getattr(settings.Settings(), name)
    shown = ",".join(default) if isinstance(default, tuple) else default is not None and str(default)
    return typer.Option(help=f"{description[0].upper()}{description[1:]}.", metavar=metavar, show_default=shown)


Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help="Parquet files, or folders of them.")]
LibraryArgument = Annotated[str, typer.Argument(metavar="DIR", help="The library's folder or URI.")]
LibraryOption = Annotated[str, typer.Option(metavar="DIR", help="The library's folder or URI.")]
IdColumn = Annotated[str | None, _setting("id_column", "NAME")]
TextColumn = Annotated[list[str] | None, _setting("text_column", "NAME")]
TokensColumn = Annotated[str | None, _setting("tokens_column", "NAME")]
Language = Annotated[str | None, _setting("language", "CODE")]
MinDf = Annotated[str | None, _setting("min_df", "N")]
MaxDf = Annotated[str | None, _setting("max_df", "SHARE")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings in TOML. --set beats it.")]
Output = Annotated[str, typer.Option(metavar="DIR", help="The folder for the JSON and the plot, which are replaced.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of the table.")]
Partitions = Annotated[str | None, _setting("partitions", "N")]
Master = Annotated[
    str | None, typer.Option(metavar="URL", help="Spark's master; spark-submit's own wins.", show_default="local[*]")
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting, Spark's too. Flags beat it.")
]


@app.command()
def index(
    context: typer.Context,
    inputs: Inputs,
    library: LibraryOption,
    id_column: IdColumn = None,
    text_column: TextColumn = None,
    tokens_column: TokensColumn = None,
    label_column: Annotated[str | None, _setting("label_column", "NAME")] = None,
    language: Language = None,
    min_df: MinDf = None,
    max_df: MaxDf = None,
    model: Annotated[str | None, _setting("model", "NAME")] = None,
    topics: Annotated[str | None, _setting("topics", "N")] = None,
    clusters: Annotated[str | None, _setting("clusters", "N")] = None,
    levels: Annotated[str | None, _setting("levels", "N,N")] = None,
    seed: Annotated[str | None, _setting("seed", "N")] = None,
    partitions: Partitions = None,
    master: Master = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Build a new version of the library, and publish it. Settings that are not given are those of its last run."""
    built = _index(inputs, library, *_given(context))
    Console().print(terminal.plain(f"Published {terminal.summary(built)}"), soft_wrap=True)


@app.command()
def score(
    context: typer.Context,
    inputs: Inputs,
    library: LibraryOption,
    output: Annotated[str, typer.Option(metavar="DIR", help="A new or empty folder for the result.")],
    id_column: IdColumn = None,
    text_column: TextColumn = None,
    tokens_column: TokensColumn = None,
    partitions: Partitions = None,
    master: Master = None,
    assignments: Assignments = None,
) -> None:
    """Place other documents in the library's topics, clusters and tree. The library is unchanged."""
    given, spark_settings = _given(context)
    from sparktopics.pipeline import scoring, startup

    with reporting(_errors(), len(scoring.STAGES)) as progress, startup.session_for_command(spark_settings) as spark:
        scoring.score_to_folder(spark, inputs, library, output, given, progress)


@app.command()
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
    given, spark_settings = _given(context)
    from sparktopics.pipeline import evaluating, findings, startup

    with startup.session_for_command(spark_settings) as spark:
        with reporting(_errors(), len(evaluating.STAGES)) as progress:
            folder = findings.output_folder(spark, output, opened := open_library(library))
            result = evaluating.evaluate(spark, opened, truth, labels, parent_column, given, progress)
        _present(result, findings.save(result, folder), as_json)


@app.command()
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
    min_df: MinDf = None,
    max_df: MaxDf = None,
    seed: Annotated[str | None, _setting("seed", "N")] = None,
    partitions: Partitions = None,
    master: Master = None,
    config: Config = None,
    assignments: Assignments = None,
) -> None:
    """Compare models and numbers of topics on one matrix, and recommend one of each."""
    grid = settings.candidates("model", models), settings.candidates("topics", counts)
    given, spark_settings = _given(context)
    from sparktopics.pipeline import findings, startup, tuning

    with startup.session_for_command(spark_settings) as spark:
        with reporting(_errors(), len(tuning.STAGES)) as progress:
            folder = findings.output_folder(spark, output)
            result = tuning.tune(spark, inputs, *grid, seeds, given, progress)
        _present(result, findings.save(result, folder), as_json)


@app.command()
def demo(library: LibraryOption = "demo-library") -> None:
    """Index the API documentation of NumPy, SciPy and PySpark, and show the result."""
    from sparktopics.pipeline.demo import demo_corpus

    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "documentation.parquet")
        pq.write_table(demo_corpus(), corpus)
        built = _index([f"file://{corpus}"], library, {}, {})
    terminal.show(built, Console())


@app.command()
def show(library: LibraryArgument) -> None:
    """Show a library's clusters, strays, topics with their zones, and tree. Needs no JVM."""
    terminal.show(open_library(library), Console())


def _given(context: typer.Context) -> tuple[Layer, dict[str, str]]:
    """Our settings and Spark's, from the flags, over --set, over the config file."""
    names = {*settings.descriptions(), "master"}
    flags = {name: value for name, value in context.params.items() if name in names and value not in (None, (), [])}
    config = settings.read_config(Path(path)) if (path := context.params.get("config")) else {}
    layers = config, settings.parse_assignments(context.params["assignments"] or ()), flags
    given, spark_settings = settings.split_spark_settings(settings.overlay(*layers))
    settings.validate(given)
    return given, spark_settings


def _index(inputs: list[str], library: str, given: Layer, spark_settings: dict[str, str]) -> Library:
    from sparktopics.pipeline import indexing, startup

    with reporting(_errors(), len(indexing.STAGES)) as progress, startup.session_for_command(spark_settings) as spark:
        return indexing.build(spark, inputs, library, given, progress)


def _present(result: "Evaluation | Tuning", files: list[Location], as_json: bool) -> None:
    from sparktopics.report import measures

    if as_json:
        print(json.dumps(result.as_json()))
    else:
        measures.show(result, Console())
    _errors().print(terminal.plain(f"Wrote {' and '.join(map(str, files))}"), soft_wrap=True)


def _errors() -> Console:
    return Console(stderr=True, highlight=False)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    logging.getLogger().addHandler(_SILENCE)
    try:
        app(arguments, prog_name="sparktopics")
    except SparkTopicsError as error:
        message = "\n".join(map(terminal.printable, str(error).split("\n")))
        _errors().print(Text.assemble(("Error: ", "bold red"), message), soft_wrap=True)
        sys.exit(error.exit_code)
    sys.exit(0)
