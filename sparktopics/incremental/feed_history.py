"""Change feeds between a library's versions, from whichever of their tables are whole."""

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
    """A new version's change feed."""

    rows: DataFrame
    is_complete: bool = True  # if not, it upserts every document, but cannot say which to delete


def feed_from(parent: Library | None, documents: DataFrame) -> Feed:
    """Return the feed from `parent` to `documents`.

    It is not complete if the parent's documents cannot be read, or have another kind of id.
    """
    if parent:
        with suppress(DamagedVersion):
            previous = published_table(documents.sparkSession, parent, "documents")
            if id_kind(previous) == id_kind(documents):
                return Feed(feed_between(previous, documents))
    return Feed(first_feed(documents), is_complete=False)


def feed_back(current: Library | None, old: Library, documents: DataFrame) -> Feed:
    """Return the feed of a rollback from `current` to `old`, whose `documents` are given.

    Where the current documents are damaged, the feeds since `old` are undone instead.
    """
    feed = feed_from(current, documents)
    if current and not feed.is_complete:
        with suppress(LibraryError):
            return Feed(undoing(changes_since(documents.sparkSession, current, old.version), documents))
    return feed


@explained_failures()
def changes_since(spark: SparkSession, library: Library, version: str | int) -> DataFrame:
    """Return the feeds of all versions after `version`, up to that of `library`, as one.

    Raises:
        LibraryError: There is no such version, or the feeds would not lead to the library's documents.
    """
    number, last = layout.typed_version_number(version), library.commit.number
    commits = kept_commits(library.root, library.commit, number)
    kept = {commit.number: Library(library.root, commit) for commit in commits}
    published_name = _name_of_version(library, kept, number) if 0 < number <= last else None
    if not 0 < number <= last or (published_name and not layout.names_version(version, published_name)):
        raise LibraryError(f"There is no version {version} in {library.root}. `sparktopics versions` lists them.")

    if any(each not in kept for each in range(number + 1, last + 1)):
        raise _needs_full_reload(library, f"The changes after version {version} were pruned or lost")
    later = [kept[each] for each in range(number + 1, last + 1)]
    if not later:
        return first_feed(published_table(spark, library, "documents")).limit(0)
    if any("changes" not in each.metadata.tables for each in later):
        raise _needs_full_reload(library, f"A version after {version} was written before there were change feeds")
    if incomplete := [each.version for each in later if not each.metadata.feed_is_complete]:
        raise _needs_full_reload(library, f"The feed of {incomplete[0]} cannot tell what was deleted")

    feeds = [published_table(spark, each, "changes") for each in later]
    id_kinds = set(map(id_kind, feeds))
    if number in kept:
        with suppress(DamagedVersion):
            id_kinds.add(id_kind(published_table(spark, kept[number], "documents")))
    if len(id_kinds) > 1:
        raise _needs_full_reload(library, f"The ids have changed their type since version {version}")
    return joined_feeds(feeds)


def _name_of_version(library: Library, kept: dict[int, Library], number: int) -> str | None:
    """The full name of the version with this number, which may have been pruned; None if nothing records it."""
    if number in kept:
        return kept[number].version
    if commit := read_commit(library.root, number):
        return commit.version
    return kept[number + 1].metadata.parent if number + 1 in kept else None


def _needs_full_reload(library: Library, cause: str) -> LibraryError:
    return LibraryError(f"{cause}, so a full reload is needed, from {library.root / library.version / 'documents'}.")
