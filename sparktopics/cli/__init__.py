"""The command line. Commands import Spark themselves, so that `--help`, `show` and a mistyped setting are quick."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn

import typer
from rich.text import Text

from sparktopics.cli import evaluation, history, indexing
from sparktopics.cli.options import error_console, other_settings
from sparktopics.errors import SparkTopicsError
from sparktopics.report import terminal
from sparktopics.version import VERSION

#: With no handler on the root logger, py4j prints a stack trace for every call to a JVM that has died.
_SILENCE = logging.NullHandler()

app = typer.Typer(
    help="Topics, strays, clusters and a hierarchy for a Parquet corpus, on Spark.",
    epilog="Exit codes: 0 done, 1 failed, 2 bad input or settings, 3 held back by the quality gate.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    *(indexing.index, indexing.score, indexing.demo, indexing.show, evaluation.evaluate, evaluation.tune),
    *(history.changes, history.versions, history.rollback, history.prune, history.label),
):
    app.command(epilog=other_settings() if command is indexing.index else None)(command)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"sparktopics {VERSION}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the release.", callback=_print_version)] = False,
) -> None:
    pass


@contextmanager
def _terminated_as_interrupted() -> Iterator[None]:
    """A scheduler's SIGTERM ends a run as Ctrl-C does, so that it removes its draft and records its end."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*arguments: Any) -> None:
        handler = signal.getsignal(signal.SIGINT)  # Spark's own also cancels its jobs
        (handler if callable(handler) else signal.default_int_handler)(*arguments)

    former = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, former)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    logging.getLogger().addHandler(_SILENCE)
    try:
        with _terminated_as_interrupted():
            app(arguments, prog_name="sparktopics")
    except SparkTopicsError as error:
        message = "\n".join(map(terminal.printable, str(error).split("\n")))
        error_console().print(Text.assemble(("Error: ", "bold red"), message), soft_wrap=True)
        sys.exit(error.exit_code)
    sys.exit(0)
