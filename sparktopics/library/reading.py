"""Reading a published version."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from sparktopics.errors import InputError, LibraryError
from sparktopics.library import files, layout
from sparktopics.library.commits import Commit
from sparktopics.library.curation import curated, labelled_like, read_labels
from sparktopics.library.versions import kept_commits, newest_commit
from sparktopics.notebook import topics_html
from sparktopics.storage.location import Location

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

    from sparktopics.stages.model import Model


def current_commit(root: Location) -> Commit:
    """That of the current version. Raises LibraryError, which says why, if there is none."""
    if not layout.is_library(root):
        problem = "does not exist" if root.entry() is None else f"is not a library: it has no {layout.IDENTITY}"
        raise LibraryError(f"{root} {problem}.")
    if (commit := newest_commit(root)) is None:
        raise LibraryError(f"The library {root} has no published version yet.")
    return commit


def kept_commit(root: Location, newest: Commit, name: str | int) -> Commit:
    """That of a version up to `newest`, by its number or name. Raises LibraryError if it is not on disk."""
    kept = {commit.version: commit for commit in kept_commits(root, newest)}
    if not (found := layout.find_version(list(kept), name)):
        numbers = [commit.number for commit in kept.values()]
        has_gaps = len(numbers) <= numbers[-1] - numbers[0]
        listed = ", ".join(map(str, numbers)) if has_gaps else f"{numbers[0]} to {numbers[-1]}"
        raise LibraryError(f"There is no version {name} in {root}. Those that are kept are {listed}.")
    return kept[found]


class Library:
    """The version that was current when the library was opened. Tables come as Arrow, with no JVM.

    Every way to a table first checks its files against the commit, and raises LibraryError with the name of one that
    is missing, cut short or foreign.
    """

    def __init__(self, root: Location, commit: Commit | None = None, is_new: bool = False) -> None:
        self.root, self.is_new = root, is_new  # is_new: the call that returned it published it
        try:
            self.commit = commit or current_commit(root)
            self.version = self.commit.version
            self.manifest: dict[str, Any] = layout.read_manifest(root / self.version)
        except OSError as error:
            raise LibraryError(f"The library {root} cannot be read: {error}") from None

    def __repr__(self) -> str:
        return f"<Library {self.root} at {self.version}>"

    def _repr_html_(self) -> str:
        topics = self.topics.to_pylist()
        rows = [
            (each["topic_id"], each["prevalence"], f"{each['label']}: {' '.join(each['top_terms'])}") for each in topics
        ]
        return topics_html(f"{self.root} at {self.version}: {self.manifest['counts']['documents']:,} documents", rows)

    @property
    def versions(self) -> list[str]:
        """The published versions that are still on disk, up to this one, oldest first."""
        return [commit.version for commit in kept_commits(self.root, self.commit)]

    def at(self, version: str | int) -> Library:
        """One of `versions`, by its number or name."""
        return Library(self.root, kept_commit(self.root, self.commit, version))

    def summary(self) -> dict[str, Any]:
        """What the run that published this version did."""
        names = (
            "version",
            "parent",
            "created",
            "work",
            "reasons",
            "counts",
            "changes",
            "resolved",
            "warnings",
            "seconds",
        )
        return {"library": str(self.root)} | {name: self.manifest.get(name) for name in names}

    @cached_property
    def model(self) -> Model:
        from sparktopics.library.model_files import read_model  # brings numba, which the tables do without

        return read_model(self.root / self.version / "model", self.manifest["model_checksums"])

    @property
    def report(self) -> str | None:
        """Where report.html is. Versions before format 3 have none."""
        return str(self.root / self.version / layout.REPORT) if self.manifest["format_version"] >= 3 else None

    def uri(self, table: str) -> str:
        """Where a table is, for `spark.read.parquet` and other readers."""
        return self.folder(table).uri

    def parts(self, table: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """A table one file at a time, for when it is too large to hold."""
        return files.read_parts(self.root / self.version, table, self._table_files(table), columns)

    def table(self, name: str, columns: list[str] | None = None) -> pa.Table:
        """People's labels show at once, though they are published only by the next run."""
        if name not in ("topics", "hierarchy") or not (self.root / layout.CURATION).entry():
            return self.as_published(name, columns)
        table = curated(self.as_published("hierarchy"), read_labels(self.root))
        table = labelled_like(self.as_published(name), table) if name == "topics" else table
        return table.select(columns or table.column_names)

    def frame(self, name: str) -> DataFrame:
        """The same as `table`, as a Spark DataFrame. A local session is started if none is running."""
        from sparktopics.library.frames import table_frame

        return table_frame(self, name)

    def similar(
        self, doc_id: int | str | bytes | None = None, *, text: str | list[str] | None = None, count: int = 10
    ) -> pa.Table:
        """The rows of `documents` whose topics are most like those of one of them, or of a text, with `similarity`.

        It reads the whole table once, or twice for an id. Something that has no topics has no similar documents.
        """
        from sparktopics.library.similar import mixture_of, most_similar

        if (doc_id is None) == (text is None) or count < 1:
            raise InputError("similar needs either a doc_id or a text, and a count from 1.")
        if text is not None:
            weights = zip(self.model.topic_ids, self.model.transform([text])[0].tolist(), strict=True)
            mixture: dict[int, float] | None = {topic: weight for topic, weight in weights if weight > 0}
        else:
            mixture = mixture_of(self.parts("documents", ["doc_id", "topics"]), doc_id)
        if mixture is None:
            raise InputError(f"There is no document {doc_id!r} in {self.version}.")
        return most_similar(self.parts("documents"), mixture, count, but=doc_id)

    def pyldavis_inputs(self) -> dict[str, Any]:
        """For `pyLDAvis.prepare(**inputs)`, which then numbers the topics by their ids."""
        from sparktopics.library.ldavis import ldavis_inputs

        return ldavis_inputs(self.model)

    def as_published(self, name: str, columns: list[str] | None = None) -> pa.Table:
        return pa.concat_tables(self.parts(name, columns))

    @property
    def documents(self) -> pa.Table:
        return self.table("documents")

    @property
    def topics(self) -> pa.Table:
        return self.table("topics")

    @property
    def clusters(self) -> pa.Table:
        return self.table("clusters")

    @property
    def hierarchy(self) -> pa.Table:
        return self.table("hierarchy")

    @property
    def changes(self) -> pa.Table:
        return self.table("changes")

    @property
    def topic_history(self) -> pa.Table:
        return self.table("topic_history")

    def folder(self, table: str) -> Location:
        """Where a table is, once its files are checked."""
        self._table_files(table)
        return self.root / self.version / table

    def check_whole(self) -> None:
        """Raises DamagedVersion unless all that a later version is made from is as it was published."""
        for part in layout.content_of(self.manifest):
            self.checked_files(part)

    def _table_files(self, table: str) -> files.Files:
        if table not in layout.TABLES:
            raise LibraryError.for_unknown("table", table, layout.TABLES)
        if table not in layout.tables_of(self.manifest):
            raise LibraryError(f"{self.version} has format 1, which has no table {table!r}.")
        return self.checked_files(table)

    def checked_files(self, part: str) -> files.Files:
        """Those in one of the version's folders. Raises DamagedVersion unless they are as they were published."""
        folder = self.root / self.version
        try:
            if self.commit.files is None:
                files.check_against_manifest(folder, part, found := files.describe(folder, part), self.manifest)
            else:
                files.check_against_commit(folder, part, found := files.within(self.commit.files, part))
        except OSError as error:
            raise LibraryError(f"{folder / part} cannot be read: {error}") from None
        return found
