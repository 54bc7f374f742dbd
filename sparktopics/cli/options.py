"""The options that commands share, and the settings that they add up to."""

from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from sparktopics import settings
from sparktopics.settings import Layer


def setting(name: str, metavar: str) -> Any:
    description, default = settings.descriptions()[name], getattr(settings.Settings(), name)
    shown = ",".join(default) if isinstance(default, tuple) else default is not None and str(default)
    return typer.Option(help=f"{description[0].upper()}{description[1:]}.", metavar=metavar, show_default=shown)


Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help="Parquet files, or folders of them.")]
LibraryArgument = Annotated[str, typer.Argument(metavar="DIR", help="The library's folder or URI.")]
LibraryOption = Annotated[str, typer.Option(metavar="DIR", help="The library's folder or URI.")]
IdColumn = Annotated[str | None, setting("id_column", "NAME")]
TextColumn = Annotated[list[str] | None, setting("text_column", "NAME")]
TokensColumn = Annotated[str | None, setting("tokens_column", "NAME")]
Language = Annotated[str | None, setting("language", "CODE")]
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


def given_settings(context: typer.Context) -> tuple[Layer, dict[str, str]]:
    """Our settings and Spark's, from the flags, over --set, over the config file."""
    names = {*settings.descriptions(), *settings.RunOptions.model_fields, "master"}
    flags = {
        name: value for name, value in context.params.items() if name in names and value not in (None, (), [], False)
    }
    config = settings.read_config(Path(path)) if (path := context.params.get("config")) else {}
    layers = config, settings.parse_assignments(context.params["assignments"] or ()), flags
    given, spark_settings = settings.split_spark_settings(settings.overlay(*layers))
    settings.validate(given)
    return given, spark_settings


def error_console() -> Console:
    return Console(stderr=True, highlight=False)
