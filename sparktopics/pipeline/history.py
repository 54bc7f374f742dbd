"""Jobs on a library's past: going back to a version, and the changes since one."""

from pyspark.sql import DataFrame, SparkSession

from sparktopics.corpus.feeds import first_feed, joined_feeds
from sparktopics.errors import LibraryError
from sparktopics.library import layout
from sparktopics.library.frames import published_documents, read_table
from sparktopics.library.model_files import copy_model
from sparktopics.library.publishing import drafting, published
from sparktopics.library.reading import Library
from sparktopics.pipeline.preflight import check_writable
from sparktopics.pipeline.reporting import last_training, write_report
from sparktopics.pipeline.scoring import vacant_output
from sparktopics.pipeline.writing import Tables, write_version
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate


@explained_failures()
def roll_back(spark: SparkSession, name: str, version: str | int | None, progress: Progress) -> Library:
    """Publish a new version with an old one's content: by default, that before the content which is current."""
    root = locate(spark, name)
    current = published(root) or Library(root)  # which says why there is none
    old = current.at(version) if version is not None else _before(current)
    if old.version == current.version:
        raise LibraryError(f"{old.version} is the current version already.")
    check_writable(spark, root, "library")
    with drafting(root, current) as draft, explained_failures():
        with progress.stage("write"):
            documents, count = published_documents(spark, old), old.manifest["counts"]["documents"]
            written = write_version(draft, current, documents, count, Tables.kept(old, current), progress)
            copy_model(old, draft.folder)
        facts = written.over(old.manifest) | {
            "work": "rollback",
            "reasons": [f"back to {old.version}"],
            "restored": old.manifest.get("restored") or old.version,
            "history": [],
            "trained": last_training(old),
            "warnings": progress.warnings,
            "seconds": progress.seconds,
            "id_counters": current.manifest["id_counters"],  # they never go back, so no id can be given again
        }
        write_report(draft, current, written, old.model, facts, progress)
        return draft.publish(facts)


def _before(library: Library) -> Library:
    number = layout.number_of(library.manifest.get("restored") or library.version)
    if number == 1:
        raise LibraryError(f"There is no version before the content of {library.version} to go back to.")
    return library.at(number - 1)


@explained_failures()
def changes_since(spark: SparkSession, library: Library, version: str | int) -> DataFrame:
    """The feeds of the versions after `version`, as one."""
    kept = library.versions
    oldest = Library(library.root, kept[0]).manifest["parent"]
    since = layout.find_version([oldest, *kept] if oldest else kept, version)
    if since is None:
        number, first = layout.number_in(version), layout.number_of(kept[0])
        if number is None or not 0 < number < first - 1:
            raise LibraryError(f"There is no version {version} in {library.root}. `sparktopics versions` lists them.")
        raise _full_reload(library, f"The changes after version {version} were pruned")
    later = [Library(library.root, each) for each in kept if layout.number_of(each) > layout.number_of(since)]
    if any(each.manifest["format_version"] == 1 for each in later):
        raise _full_reload(library, f"A version after {version} was written before there were change feeds")
    feeds = [read_table(spark, each.folder("changes")) for each in later]
    return joined_feeds(feeds) if feeds else first_feed(published_documents(spark, library)).limit(0)


def _full_reload(library: Library, cause: str) -> LibraryError:
    return LibraryError(f"{cause}, so a full reload is needed, from {library.folder('documents')}.")


@explained_failures()
def write_changes(spark: SparkSession, name: str, since: str, output: str) -> Library:
    library = Library(locate(spark, name))
    folder = vacant_output(spark, output, library)
    changes_since(spark, library, since).write.mode("append").parquet(folder.uri)
    return library
