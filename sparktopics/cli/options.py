"""The options that commands share, and the settings that they add up to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from sparktopics.api import locate_library
from sparktopics.config import settings, sources
from sparktopics.config.sources import FlatSettings
from sparktopics.errors import SettingsError
from sparktopics.storage.location import Location, scheme_of


def setting(name: str, metavar: str) -> Any:
    description, shown = settings.descriptions()[name], settings.default_of(name) or False
    return typer.Option(help=f"{description[0].upper()}{description[1:]}.", metavar=metavar, show_default=shown)


Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help="Parquet files, or folders of them.")]
LibraryArgument = Annotated[str, typer.Argument(metavar="DIR", help="The library's folder or URI.")]
LibraryOption = Annotated[str, typer.Option(metavar="DIR", help="The library's folder or URI.")]
IdColumn = Annotated[str | None, setting("id_column", "NAME")]
TextColumn = Annotated[list[str] | None, setting("text_column", "NAME")]
TokensColumn = Annotated[str | None, setting("tokens_column", "NAME")]
Language = Annotated[str | None, setting("language", "CODE")]
StopWords = Annotated[str | None, setting("stop_words", "FILE")]
MinDf = Annotated[str | None, setting("min_df", "N")]
MaxDf = Annotated[str | None, setting("max_df", "SHARE")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="Settings in TOML. --set beats it.")]
Output = Annotated[str, typer.Option(metavar="DIR", help="The folder for the JSON and the plot, which are replaced.")]
NewFolder = Annotated[str, typer.Option(metavar="DIR", help="A new or empty folder for the result.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Partitions = Annotated[str | None, setting("partitions", "N")]
Master = Annotated[
    str | None, typer.Option(metavar="URL", help="Spark's master; spark-submit's own wins.", show_default="local[*]")
]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting, Spark's too. Flags beat it.")
]


def other_settings() -> str:
    """For --help: those that have no flag."""
    lines = (
        f"{name} ({settings.default_of(name)}): {text}."
        for name, text in settings.descriptions().items()
        if "." in name
    )
    return "\n\n".join(["Also by --set or --config, with their defaults:", *lines])


def given_settings(context: typer.Context) -> tuple[FlatSettings, dict[str, str]]:
    """Our settings and Spark's, from the flags, over --set, over the config file."""
    names = {*settings.descriptions(), *settings.RunOptions.model_fields, "master"}
    flags = {
        name: value for name, value in context.params.items() if name in names and value not in (None, (), [], False)
    }
    config = sources.read_config(Path(path)) if (path := context.params.get("config")) else {}
    layers = config, sources.parse_assignments(context.params["assignments"] or ()), flags
    given, spark_settings = sources.split_spark_settings(sources.overlay(*layers))
    sources.validate(given)
    return given, spark_settings


def error_console() -> Console:
    return Console(stderr=True, highlight=False)


@contextmanager
def located_library(
    context: typer.Context, library: str, own_schemes: tuple[str, ...] = ("file",)
) -> Iterator[Location]:
    """Spark starts only if it is given settings, or for a URI that has none of `own_schemes`."""
    spark_settings, is_remote = only_spark_settings(context), scheme_of(library) not in (None, *own_schemes)
    if not (is_remote or spark_settings or is_submitted()):
        yield locate_library(library)
        return
    from sparktopics.pipeline import startup

    with startup.session_for_command(spark_settings):
        yield locate_library(library)


def is_submitted() -> bool:
    """Whether spark-submit has started the JVM."""
    return "PYSPARK_GATEWAY_PORT" in os.environ


def only_spark_settings(context: typer.Context) -> dict[str, str]:
    given, spark_settings = given_settings(context)
    if given:
        raise SettingsError(
            f"{next(iter(given))} has no effect on {context.info_name}, which takes only Spark's settings."
        )
    return spark_settings
