"""The `Library` object, through which a published version is read.

numba and Spark are slow to import, and the tables need neither, so the methods that do import them when called.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from sparktopics.errors import InputError, LibraryError
from sparktopics.library import files, layout
from sparktopics.library.commits import Commit
from sparktopics.library.curation import curated, read_labels, with_hierarchy_labels
from sparktopics.library.manifest import read_manifest
from sparktopics.library.versions import current_commit, kept_commit, kept_commits
from sparktopics.notebook import topics_html
from sparktopics.storage.location import Location

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from sparktopics.library.model_store import StoreReader
    from sparktopics.stages.model import Model

_LABELLED_TABLES = ("topics", "hierarchy")
_SUMMARY_KEYS = (
    *("version", "parent", "created", "work", "reasons"),
    *("counts", "changes", "resolved", "warnings", "seconds"),
)


class Library:
    """One published version of a library: its tables as Arrow, its model, and its manifest. It needs no JVM.

    `sparktopics.open_library` gives the current version, and the object stays with it whatever is published later.
    Every way to a table first checks its files against the commit log, and raises LibraryError with the name of one
    that is missing, cut short or foreign.

    Attributes:
        root: The library's folder.
        version: This version's path in it, such as `versions/000007-1eb47488068e`.
        manifest: Its manifest.json, as it is stored.
        metadata: The same as a typed record, in the present format.
        is_new: Whether the call that returned this object published the version.
    """

    def __init__(self, root: Location, commit: Commit | None = None, is_new: bool = False) -> None:
        self.root = root
        self.is_new = is_new
        try:
            self.commit = commit or current_commit(root)
            self.version = self.commit.version
            self.metadata, self.manifest = read_manifest(root / self.version)
        except OSError as error:
            raise LibraryError(f"The library {root} cannot be read: {error}") from None

    def __repr__(self) -> str:
        return f"<Library {self.root} at {self.version}>"

    def _repr_html_(self) -> str:
        rows = [
            (topic["topic_id"], topic["prevalence"], f"{topic['label']}: {' '.join(topic['top_terms'])}")
            for topic in self.topics.to_pylist()
        ]
        return topics_html(f"{self.root} at {self.version}: {self.metadata.counts.documents:,} documents", rows)

    @property
    def versions(self) -> list[str]:
        """The published versions that are still on disk, up to this one, oldest first."""
        return [commit.version for commit in kept_commits(self.root, self.commit)]

    def at(self, version: str | int) -> Library:
        """Open an earlier version.

        Args:
            version: One of `versions`, by its number or name.

        Returns:
            The library as of that version.

        Raises:
            LibraryError: There is no such version, or it has been pruned.
        """
        return Library(self.root, kept_commit(self.root, self.commit, version))

    def summary(self) -> dict[str, Any]:
        """Return what the run that published this version did: the `library`, and the manifest's main keys."""
        return {"library": str(self.root)} | {key: self.manifest.get(key) for key in _SUMMARY_KEYS}

    @cached_property
    def model(self) -> Model:
        """The fitted model, which places new texts. Raises LibraryError if one of its files is damaged."""
        from sparktopics.library.model_files import read_model

        return read_model(self.model_files)

    @property
    def report(self) -> str | None:
        """The path of report.html; None if the version has none."""
        return str(self.root / self.version / layout.REPORT) if layout.REPORT in self.metadata.contents else None

    @property
    def documents(self) -> pa.Table:
        """A row for each document, with its topics, cluster, path and stray score."""
        return self.table("documents")

    @property
    def topics(self) -> pa.Table:
        """A row for each topic, with its label, top terms, prevalence and zone."""
        return self.table("topics")

    @property
    def clusters(self) -> pa.Table:
        """A row for each cluster, with its label, size and typical documents."""
        return self.table("clusters")

    @property
    def hierarchy(self) -> pa.Table:
        """A row for each node of the tree, topics included, with its parent, label and size."""
        return self.table("hierarchy")

    @property
    def changes(self) -> pa.Table:
        """The change feed: a row for each document that differs from the parent version's."""
        return self.table("changes")

    @property
    def topic_history(self) -> pa.Table:
        """What happened to each topic, node and cluster since the parent version."""
        return self.table("topic_history")

    def table(self, name: str, columns: list[str] | None = None) -> pa.Table:
        """Read a whole table into memory. People's labels show at once, though only the next run publishes them.

        Args:
            name: The table, such as `documents`.
            columns: The columns to read; all by default.

        Returns:
            The table.

        Raises:
            LibraryError: The version has no such table, or its files are not those that were published.
        """
        if name not in _LABELLED_TABLES or not (self.root / layout.CURATION).entry():
            return self.as_published(name, columns)
        table = curated(self.as_published("hierarchy"), read_labels(self.root))
        if name == "topics":
            table = with_hierarchy_labels(self.as_published(name), table)
        return table.select(columns or table.column_names)

    def as_published(self, name: str, columns: list[str] | None = None) -> pa.Table:
        """Read a whole table without the labels that were given since. Arguments and errors are those of `table`."""
        return pa.concat_tables(self.parts(name, columns))

    def parts(self, table: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Read a published table one file at a time, for when it is too large to hold.

        Args:
            table: Its name, such as `documents`.
            columns: The columns to read; all by default.

        Returns:
            An iterator with a table for each file.

        Raises:
            LibraryError: The version has no such table, or its files are not those that were published.
        """
        return files.read_parts(self.root / self.version, table, self._table_files(table), columns)

    def frame(self, name: str) -> DataFrame:
        """Return the same as `table(name)`, as a Spark DataFrame. A local session is started if none is running.

        Raises:
            LibraryError: The version has no such table, or its files are not those that were published.
        """
        from sparktopics.spark.files import read_files
        from sparktopics.spark.frames import to_dataframe
        from sparktopics.spark.session import get_or_start_session

        spark = get_or_start_session()
        if name in _LABELLED_TABLES:
            return to_dataframe(spark, self.table(name))
        return read_files(spark, [self.folder(name)])

    def uri(self, table: str) -> str:
        """Return the URI of the named `table`, for `spark.read.parquet` and other readers.

        Raises:
            LibraryError: The version has no such table, or its files are not those that were published.
        """
        return self.folder(table).uri

    def similar(
        self, doc_id: int | str | bytes | None = None, *, text: str | list[str] | None = None, count: int = 10
    ) -> pa.Table:
        """Find the documents whose topics are most like those of one document, or of a text.

        It reads `documents` one file at a time: once for a text, and twice for an id.

        Args:
            doc_id: A document of the library, which is left out of the result.
            text: Any text instead; or a list of tokens, if the library was made from a tokens column.
            count: The most rows to return.

        Returns:
            Rows of `documents`, the most similar first, with `similarity`: the sum over topics of sqrt(p * q), which
            is 1 for the same topics. Something that has no topics has no similar documents.

        Raises:
            InputError: Not exactly one of `doc_id` and `text` is given, `count` is below 1, or there is no such id.
        """
        from sparktopics.library.similar import find_mixture, most_similar

        if (doc_id is None) == (text is None) or count < 1:
            raise InputError("similar needs either a doc_id or a text, and a count from 1.")
        if text is not None:
            weights = zip(self.model.topic_ids, self.model.transform([text])[0].tolist(), strict=True)
            mixture: dict[int, float] | None = {topic: weight for topic, weight in weights if weight > 0}
        else:
            mixture = find_mixture(self.parts("documents", ["doc_id", "topics"]), doc_id)
        if mixture is None:
            raise InputError(f"There is no document {doc_id!r} in {self.version}.")
        return most_similar(self.parts("documents"), mixture, count, left_out=doc_id)

    def pyldavis_inputs(self) -> dict[str, Any]:
        """Return the arguments for `pyLDAvis.prepare(**inputs)`, which then numbers the topics by their ids."""
        from sparktopics.library.ldavis import ldavis_inputs

        return ldavis_inputs(self.model)

    # The rest serves the jobs that make a later version from this one.

    @property
    def model_files(self) -> StoreReader:
        """The files under `model/`."""
        from sparktopics.library.model_store import StoreReader

        return StoreReader(self.root / self.version, self.metadata)

    def folder(self, table: str) -> Location:
        """Return the folder of the named `table`, once its files are checked. Raises LibraryError as `uri` does."""
        self._table_files(table)
        return self.root / self.version / table

    def check_whole(self) -> None:
        """Raise DamagedVersion unless all that a later version is made from is as it was published."""
        for name in self.metadata.folders:
            if name not in layout.HISTORY_TABLES:
                self.checked_files(name)

    def checked_files(self, name: str) -> files.Files:
        """Return the files in the version's folder `name`. Raises DamagedVersion unless they are as published."""
        version = self.root / self.version
        try:
            if self.commit.files is None:
                found = files.list_files(version, name)
                files.check_against_manifest(version, name, found, self.metadata)
            else:
                found = files.files_in(self.commit.files, name)
                files.check_against_commit(version, name, found)
        except OSError as error:
            raise LibraryError(f"{version / name} cannot be read: {error}") from None
        return found

    def _table_files(self, table: str) -> files.Files:
        if table in self.metadata.tables:
            return self.checked_files(table)
        if table in layout.TABLES:
            number = self.metadata.format_version
            raise LibraryError(f"{self.version} has format {number}, which has no table {table!r}.")
        raise LibraryError.for_unknown("table", table, self.metadata.tables)
