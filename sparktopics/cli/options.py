"""The options that commands share, and turning them into settings.

A command does not read the parameters that are settings: `given_settings` finds them by name in Typer's context. They
are typed as text, and default to None, so that `config` validates them and a flag that is absent overrides nothing.
"""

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
from sparktopics.report import terminal
from sparktopics.spark.submit import is_submitted
from sparktopics.storage.location import Location, uri_scheme

#: The values of a flag that was not given.
_ABSENT: tuple[object, ...] = (None, (), [], False)


def setting(name: str, metavar: str) -> Any:
    """Return the Typer option for the setting `name`, with its description and default. `metavar` names its value."""
    description = settings.descriptions()[name]
    sentence = f"{description[0].upper()}{description[1:]}."
    return typer.Option(help=sentence, metavar=metavar, show_default=settings.format_default(name) or False)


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


def describe_settings_without_flags() -> str:
    """Return the end of `index --help`, which lists the settings in sections, as they have no flags."""
    lines = (
        f"{name} ({settings.format_default(name)}): {text}."
        for name, text in settings.descriptions().items()
        if "." in name
    )
    return "\n\n".join(["Also by --set or --config, with their defaults:", *lines])


def given_settings(context: typer.Context) -> tuple[FlatSettings, dict[str, str]]:
    """Gather the settings of the command in `context`. Flags beat `--set`, which beats the config file.

    Returns:
        Our settings, and Spark's.

    Raises:
        SettingsError: A setting is unknown or invalid, or the config file cannot be read.
    """
    names = {*settings.descriptions(), *settings.RunOptions.model_fields, "master"}
    flags = {name: value for name, value in context.params.items() if name in names and value not in _ABSENT}
    config_path = context.params.get("config")
    config = sources.read_config(Path(config_path)) if config_path else {}
    assignments = sources.parse_assignments(context.params["assignments"] or ())
    given, spark_settings = sources.split_spark_settings(sources.overlay(config, assignments, flags))
    sources.validate(given)
    return given, spark_settings


def only_spark_settings(context: typer.Context) -> dict[str, str]:
    """Return Spark's settings, for a command in `context` that takes no others. Raises SettingsError for any other."""
    given, spark_settings = given_settings(context)
    if given:
        raise SettingsError(
            f"{next(iter(given))} has no effect on {context.info_name}, which takes only Spark's settings."
        )
    return spark_settings


@contextmanager
def located_library(
    context: typer.Context, library: str, schemes_without_spark: tuple[str, ...] = ("file",)
) -> Iterator[Location]:
    """Reach a library's folder, for a command that runs no Spark jobs.

    A session lasts for the block only if the URI needs one, Spark's settings are given, or spark-submit started us.

    Args:
        context: The command's context, with any settings for Spark.
        library: The library's path or URI.
        schemes_without_spark: The schemes of URIs that this command can use with no session.

    Yields:
        The library's folder.

    Raises:
        SettingsError: A setting is not one of Spark's.
        LibraryError: The folder cannot be reached.
    """
    spark_settings = only_spark_settings(context)
    uri_needs_spark = uri_scheme(library) not in (None, *schemes_without_spark)
    if not (uri_needs_spark or spark_settings or is_submitted()):
        yield locate_library(library)
        return
    from sparktopics.pipeline import startup

    with startup.session_for_command(spark_settings):
        yield locate_library(library)


def error_console() -> Console:
    """Return a console on standard error, for progress and errors. Standard output is kept for results."""
    return Console(stderr=True, highlight=False)


def print_line(message: str) -> None:
    """Print `message` on standard output, with its control characters escaped and no line breaks added."""
    Console().print(terminal.plain(message), soft_wrap=True)
