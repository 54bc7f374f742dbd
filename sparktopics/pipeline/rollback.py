"""`rollback`: publishing a new version with the content of an old one."""

from contextlib import suppress
from dataclasses import replace

from pyspark.sql import SparkSession

from sparktopics.errors import DamagedVersion, LibraryError
from sparktopics.incremental.drift_files import read_drift, write_drift
from sparktopics.incremental.feed_history import feed_back
from sparktopics.library import layout
from sparktopics.library.commits import Commit
from sparktopics.library.frames import published_table
from sparktopics.library.model_files import read_witnesses
from sparktopics.library.model_store import StoreWriter
from sparktopics.library.publishing import drafting
from sparktopics.library.reading import Library
from sparktopics.library.recovery import recover
from sparktopics.library.runs import Run, recorded_run
from sparktopics.library.versions import current_commit, kept_commit
from sparktopics.pipeline.preflight import check_writable
from sparktopics.pipeline.reporting import write_report
from sparktopics.pipeline.writing import SmallTables, if_comparable, write_tables
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate

#: As the progress log names them.
STEPS = ("write", "report")


@explained_failures()
def roll_back(spark: SparkSession, library: str, version: str | int | None, progress: Progress) -> Library:
    """Publish, and return, a version with the content of `version`: by default, that before the current content.

    The old version must be whole. The current one need not be, so this also mends a damaged library.

    Raises:
        LibraryError: There is no such version, it is the current one, or it is damaged.
    """
    with recorded_run(locate(spark, library)) as run, explained_failures():
        newest = recover(run.root) or current_commit(run.root)  # which says why there is none
        current = None
        with suppress(DamagedVersion):
            current = Library(run.root, newest)
        wanted = _default_target(newest, current) if version is None else version
        old = Library(run.root, kept_commit(run.root, newest, wanted))
        if old.version == newest.version:
            raise LibraryError(f"{old.version} is the current version already.")
        old.check_whole()
        check_writable(spark, run.root, "library")
        return _publish_again(spark, run, newest, current, old, progress)


def _default_target(newest: Commit, current: Library | None) -> int:
    """The number of the version before the current content; but a damaged copy goes back to what it was a copy of."""
    restored = layout.version_number(current.metadata.restored) if current else 0
    if current and restored:
        try:
            current.check_whole()
        except DamagedVersion:
            return restored
    content = restored or newest.number
    if content == 1:
        raise LibraryError(
            f"There is no version before the content of {newest.version} to go back to. If its tables are damaged, "
            "`sparktopics index --force` writes them again."
        )
    return content - 1


def _publish_again(
    spark: SparkSession, run: Run, newest: Commit, current: Library | None, old: Library, progress: Progress
) -> Library:
    """Publish `old`'s content after `newest`, which is `current` unless its manifest is damaged."""
    parent = if_comparable(current)
    counters = current.metadata.id_counters if current else newest.id_counters
    if counters is None:
        raise LibraryError(f"{newest.version} has lost its manifest, and with it the record of the ids in use.")
    with drafting(run, newest.version) as draft, explained_failures():
        with progress.stage("write"):
            documents = published_table(spark, old, "documents")
            feed = feed_back(current, old, documents)
            tables = SmallTables.kept(old, parent)
            written = write_tables(draft, parent, documents, old.metadata.counts.documents, tables, progress, feed)
            StoreWriter(draft.folder).copy_rest(old.model_files)
        manifest = replace(
            written.describe(old.metadata),
            id_counters=counters,
            drift=write_drift(draft, read_drift(old)),
            work="rollback",
            reasons=[f"back to {old.version}"],
            restored=old.metadata.restored or old.version,
            history=[],
            warnings=progress.warnings,
            seconds=progress.seconds,
        )
        write_report(draft, parent, written, old.model, read_witnesses(old.model_files), manifest, progress)
        return draft.publish(manifest)
