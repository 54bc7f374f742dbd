"""The command line. The commands are in `indexing`, `evaluation` and `history`, and what they share is in `options`.

A command's docstring is its `--help` text. Commands import Spark only once they need it, so that `--help`, `show` and a
mistyped setting are quick.
"""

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
from sparktopics.cli.options import describe_settings_without_flags, error_console
from sparktopics.errors import SparkTopicsError
from sparktopics.report import terminal
from sparktopics.version import VERSION

#: With no handler on the root logger, py4j prints a stack trace for every call to a JVM that has died.
_NULL_HANDLER = logging.NullHandler()
#: In the order of `--help`.
_COMMANDS = (
    indexing.index,
    indexing.score,
    indexing.demo,
    indexing.show,
    evaluation.evaluate,
    evaluation.tune,
    history.changes,
    history.versions,
    history.rollback,
    history.prune,
    history.label,
)

app = typer.Typer(
    help="Topics, strays, clusters and a hierarchy for a Parquet corpus, on Spark.",
    epilog="Exit codes: 0 done, 1 failed, 2 bad input or settings, 3 held back by the quality gate.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in _COMMANDS:
    epilog = describe_settings_without_flags() if command is indexing.index else None
    app.command(epilog=epilog)(command)


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"sparktopics {VERSION}")
        raise typer.Exit


@app.callback()
def _global_options(
    version: Annotated[bool, typer.Option("--version", help="Print the release.", callback=_print_version)] = False,
) -> None:
    """Declare the options that come before a command. Their callbacks do the work."""


@contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """Make a scheduler's SIGTERM end a run as Ctrl-C does, so that it removes its draft and records its end."""
    if threading.current_thread() is not threading.main_thread():  # only that one may set handlers
        yield
        return

    def interrupt(*arguments: Any) -> None:
        handler = signal.getsignal(signal.SIGINT)  # Spark's own also cancels its jobs
        if not callable(handler):
            handler = signal.default_int_handler
        handler(*arguments)

    previous_handler = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command in `arguments`, or else in the process's own, and exit with its status.

    A SparkTopicsError is printed as a message, with no stack trace, and gives its `exit_code`.
    """
    logging.getLogger().addHandler(_NULL_HANDLER)
    try:
        with _sigterm_as_interrupt():
            app(arguments, prog_name="sparktopics")
    except SparkTopicsError as error:
        message = "\n".join(map(terminal.printable, str(error).split("\n")))
        error_console().print(Text.assemble(("Error: ", "bold red"), message), soft_wrap=True)
        sys.exit(error.exit_code)
    sys.exit(0)
