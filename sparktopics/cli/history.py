"""The commands for a library's history and upkeep: `changes`, `versions`, `rollback`, `prune` and `label`."""

import json
from typing import Annotated

import typer
from rich.console import Console

from sparktopics.cli.options import (
    AsJson,
    Assignments,
    LibraryArgument,
    Master,
    NewFolder,
    error_console,
    located_library,
    only_spark_settings,
    print_line,
)
from sparktopics.library import maintenance
from sparktopics.library.reading import Library
from sparktopics.library.versions import current_commit, kept_commits
from sparktopics.report import terminal
from sparktopics.report.live import showing_progress


def changes(
    context: typer.Context,
    library: LibraryArgument,
    since: Annotated[str, typer.Option(metavar="VERSION", help="The version that you have, by number or name.")],
    output: NewFolder,
    master: Master = None,
    assignments: Assignments = None,
) -> None:
    """Write the upserts and deletes from an earlier version to the current one, as one feed."""
    from sparktopics.pipeline import startup
    from sparktopics.pipeline.changes import write_changes

    with startup.session_for_command(only_spark_settings(context)) as spark:
        current = write_changes(spark, library, since, output)
        print_line(f"Wrote the changes up to {current.version}.")


def versions(
    context: typer.Context, library: LibraryArgument, as_json: AsJson = False, assignments: Assignments = None
) -> None:
    """List the versions that are kept, oldest first."""
    with located_library(context, library) as root:
        kept = [Library(root, commit) for commit in kept_commits(root, current_commit(root))]
        if as_json:
            print(json.dumps([version.summary() for version in kept]))
        else:
            Console().print(terminal.versions_table(kept))


def rollback(
    context: typer.Context,
    library: LibraryArgument,
    version: Annotated[str | None, typer.Argument(help="By number or name.", show_default="the one before")] = None,
    master: Master = None,
    assignments: Assignments = None,
) -> None:
    """Publish a new version with the content and settings of an old one."""
    from sparktopics.pipeline import startup
    from sparktopics.pipeline.rollback import STEPS, roll_back

    with (
        showing_progress(error_console(), len(STEPS)) as progress,
        startup.session_for_command(only_spark_settings(context)) as spark,
    ):
        published = roll_back(spark, library, version, progress)
        print_line(terminal.describe_outcome(published))


def prune(
    context: typer.Context,
    library: LibraryArgument,
    keep: Annotated[int, typer.Option(metavar="N", help="How many of the latest versions stay.")],
    assignments: Assignments = None,
) -> None:
    """Delete old versions, and what runs that were killed left behind. Labels stay."""
    with located_library(context, library) as root:
        deleted = maintenance.prune(root, keep)
        print_line(f"Deleted {', '.join(deleted) or 'nothing'}.")


def label(
    context: typer.Context,
    library: LibraryArgument,
    node_id: Annotated[int, typer.Argument(help="A topic's or a node's id, as `show` gives it.")],
    text: Annotated[str, typer.Argument(help="The label; '' takes it back.")],
    assignments: Assignments = None,
) -> None:
    """Name a topic or a node. The name shows at once, and the next `index` publishes it."""
    with located_library(context, library) as root:
        maintenance.label(root, node_id, text)
        print_line(f"Saved the label of {node_id}. The next `index` publishes it.")
