"""Jobs on a library's past: going back to a version, and writing the changes since one."""

from contextlib import suppress

from pyspark.sql import SparkSession

from sparktopics.errors import DamagedVersion, LibraryError
from sparktopics.incremental.drift_files import read_drift, write_drift
from sparktopics.incremental.feed_history import changes_since, feed_back
from sparktopics.library import layout
from sparktopics.library.commits import Commit
from sparktopics.library.frames import published_table
from sparktopics.library.model_files import copy_model, read_witnesses
from sparktopics.library.publishing import drafting
from sparktopics.library.reading import Library, current_commit, kept_commit
from sparktopics.library.recovery import recover
from sparktopics.library.runs import Run, recorded_run
from sparktopics.pipeline.preflight import check_writable
from sparktopics.pipeline.reporting import last_training, write_report
from sparktopics.pipeline.scoring import vacant_output
from sparktopics.pipeline.writing import LookupTables, comparable, write_version
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate


@explained_failures()
def roll_back(spark: SparkSession, name: str, version: str | int | None, progress: Progress) -> Library:
    """Publish a new version with an old one's content: by default, that before the content which is current.

    The old version must be whole. The current one need not be, so this also mends a damaged library.
    """
    with recorded_run(locate(spark, name)) as run, explained_failures():
        newest, current = recover(run.root) or current_commit(run.root), None  # which says why there is none
        with suppress(DamagedVersion):
            current = Library(run.root, newest)
        wanted = _before(newest, current) if version is None else version
        old = Library(run.root, kept_commit(run.root, newest, wanted))
        if old.version == newest.version:
            raise LibraryError(f"{old.version} is the current version already.")
        old.check_whole()
        check_writable(spark, run.root, "library")
        return _publish_again(spark, run, newest, current, old, progress)


def _publish_again(
    spark: SparkSession, run: Run, newest: Commit, current: Library | None, old: Library, progress: Progress
) -> Library:
    former = comparable(current)
    counters = current.manifest["id_counters"] if current else newest.id_counters
    if counters is None:
        raise LibraryError(f"{newest.version} has lost its manifest, and with it the record of the ids in use.")
    with drafting(run, newest.version) as draft, explained_failures():
        with progress.stage("write"):
            documents, count = published_table(spark, old, "documents"), old.manifest["counts"]["documents"]
            feed = feed_back(current, old, documents)
            written = write_version(draft, former, documents, count, LookupTables.kept(old, former), progress, feed)
            copy_model(old, draft.folder)
        facts = written.over(old.manifest) | {
            "work": "rollback",
            "reasons": [f"back to {old.version}"],
            "restored": old.manifest.get("restored") or old.version,
            "history": [],
            "trained": last_training(old),
            "drift": write_drift(draft, read_drift(old)),
            "warnings": progress.warnings,
            "seconds": progress.seconds,
            "id_counters": counters,  # they never go back, so no id can be given again
        }
        write_report(draft, former, written, old.model, read_witnesses(old), facts, progress)
        return draft.publish(facts)


def _before(newest: Commit, current: Library | None) -> int:
    """A damaged copy is best mended by what it was a copy of."""
    restored = layout.number_of(current.manifest.get("restored")) if current else 0
    try:
        if current and restored:
            current.check_whole()
    except DamagedVersion:
        return restored
    if (restored or newest.number) == 1:
        raise LibraryError(
            f"There is no version before the content of {newest.version} to go back to. If its tables are damaged, "
            "`sparktopics index --force` writes them again."
        )
    return (restored or newest.number) - 1


@explained_failures()
def write_changes(spark: SparkSession, name: str, since: str, output: str) -> Library:
    library = Library(locate(spark, name))
    folder = vacant_output(spark, output, library)
    changes_since(spark, library, since).write.mode("append").parquet(folder.uri)
    return library
