"""The change feed between two versions, from whichever of their tables are whole."""

from contextlib import suppress
from typing import NamedTuple

from pyspark.sql import DataFrame, SparkSession

from sparktopics.errors import DamagedVersion, LibraryError
from sparktopics.incremental.feed import feed_between, first_feed, joined_feeds, undoing
from sparktopics.incremental.id_types import id_kind
from sparktopics.library import layout
from sparktopics.library.commits import read_commit
from sparktopics.library.frames import published_table
from sparktopics.library.reading import Library
from sparktopics.library.versions import kept_commits
from sparktopics.spark.failures import explained_failures


class Feed(NamedTuple):
    rows: DataFrame
    is_complete: bool = True  # if not, it upserts every document, but cannot say which to delete


def feed_from(parent: Library | None, documents: DataFrame) -> Feed:
    """To `documents`. It is not complete if the parent's cannot be read, or have another kind of id."""
    with suppress(DamagedVersion):
        if parent:
            former = published_table(documents.sparkSession, parent, "documents")
            if id_kind(former) == id_kind(documents):
                return Feed(feed_between(former, documents))
    return Feed(first_feed(documents), is_complete=False)


def feed_back(current: Library | None, old: Library, documents: DataFrame) -> Feed:
    """To `old`'s `documents`. Where the current ones are damaged, the feeds since `old` are undone."""
    feed = feed_from(current, documents)
    with suppress(LibraryError):
        if current and not feed.is_complete:
            return Feed(undoing(changes_since(documents.sparkSession, current, old.version), documents))
    return feed


@explained_failures()
def changes_since(spark: SparkSession, library: Library, version: str | int) -> DataFrame:
    """The feeds of the versions after `version`, as one. Raises LibraryError if they would not give the library's."""
    number, last = layout.number_in(version) or 0, library.commit.number
    kept = {
        commit.number: Library(library.root, commit) for commit in kept_commits(library.root, library.commit, number)
    }
    if not 0 < number <= last or _is_misnamed(library, kept, version):
        raise LibraryError(f"There is no version {version} in {library.root}. `sparktopics versions` lists them.")
    if any(each not in kept for each in range(number + 1, last + 1)):
        raise _full_reload(library, f"The changes after version {version} were pruned or lost")
    later = [kept[each] for each in range(number + 1, last + 1)]
    if not later:
        return first_feed(published_table(spark, library, "documents")).limit(0)
    if any(each.manifest["format_version"] == 1 for each in later):
        raise _full_reload(library, f"A version after {version} was written before there were change feeds")
    if broken := [each.version for each in later if not each.manifest.get("feed_is_complete", True)]:
        raise _full_reload(library, f"The feed of {broken[0]} cannot tell what was deleted")
    feeds = [published_table(spark, each, "changes") for each in later]
    kinds = set(map(id_kind, feeds))
    with suppress(DamagedVersion, KeyError):
        kinds.add(id_kind(published_table(spark, kept[number], "documents")))
    if len(kinds) > 1:  # releases before format 4 let that happen
        raise _full_reload(library, f"The ids have changed their type since version {version}")
    return joined_feeds(feeds)


def _is_misnamed(library: Library, kept: dict[int, Library], version: str | int) -> bool:
    """Whether a name that has a run's id in it is not that of the version with its number."""
    number = layout.number_in(version) or 0
    commit = kept[number].commit if number in kept else read_commit(library.root, number)
    known = commit.version if commit else kept[number + 1].manifest["parent"] if number + 1 in kept else None
    return known is not None and layout.find_version([known], version) is None


def _full_reload(library: Library, cause: str) -> LibraryError:
    return LibraryError(f"{cause}, so a full reload is needed, from {library.root / library.version / 'documents'}.")
