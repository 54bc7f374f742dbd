"""Writing a version's tables: `documents` and `changes` by Spark, and the small ones from the driver."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from sparktopics.errors import DamagedVersion, SparkTopicsError
from sparktopics.incremental.feed import REASONS, first_feed
from sparktopics.incremental.feed_history import Feed, feed_from
from sparktopics.library import layout
from sparktopics.library.curation import Label, curated, read_labels, with_hierarchy_labels
from sparktopics.library.files import file_sizes
from sparktopics.library.manifest import Manifest
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library
from sparktopics.pipeline.counts import DocumentCounts, count_documents, with_sizes
from sparktopics.progress import Progress
from sparktopics.report.examples import Examples, find_examples
from sparktopics.spark.files import read_files
from sparktopics.storage.location import Location
from sparktopics.topics.ids import Event

_TOPIC_HISTORY = pa.schema(
    {
        "kind": pa.string(),
        "id": pa.int32(),
        "event": pa.string(),
        "related_ids": pa.list_(pa.int32()),
        "similarity": pa.float64(),
    }
)


class SmallTables(NamedTuple):
    """The tables that describe a model, before the documents are counted and people's labels are applied."""

    by_name: dict[str, pa.Table]  # `topics`, and those of the stages
    events: list[Event]  # for `topic_history`

    @staticmethod
    def kept(library: Library, parent: Library | None) -> "SmallTables":
        """Return the tables of `library`, for a version that has its model and follows `parent`."""
        before, now = set(_ids_in(parent) if parent else ()), _ids_in(library)
        similarity = 1.0 if library is parent else None
        events = [Event(*key, "continued" if key in before else "new", [], similarity) for key in now]
        events += [Event(*key, "retired", [], None) for key in sorted(before.difference(now))]
        names = [name for name in library.metadata.tables if name not in ("documents", *layout.HISTORY_TABLES)]
        return SmallTables({name: library.table(name) for name in names}, events)


class WrittenTables(NamedTuple):
    """What was found in writing a version's tables."""

    small: dict[str, pa.Table]  # as they were written
    examples: Examples
    counts: DocumentCounts
    changes: dict[str, int]  # the feed's rows, by reason
    feed_is_complete: bool
    document_bytes: int

    def describe(self, manifest: Manifest) -> Manifest:
        """Return `manifest` with its fields for the tables filled in."""
        by_status = self.counts.by_status
        counts = replace(
            manifest.counts,
            documents=by_status.total(),
            ok=by_status["ok"],
            empty=by_status["empty"],
            unknown_terms=by_status["unknown_terms"],
            strays=self.counts.strays,
        )
        tables = dict.fromkeys([*layout.TABLES, *self.small])
        return replace(
            manifest,
            contents=[*tables, layout.MODEL, layout.NEW_STRAYS, layout.REPORT],
            counts=counts,
            changes=self.changes,
            feed_is_complete=self.feed_is_complete,
            document_bytes=self.document_bytes,
        )


def write_tables(
    draft: Draft,
    parent: Library | None,
    documents: DataFrame,
    count: int,
    tables: SmallTables,
    progress: Progress,
    feed: Feed | None = None,
) -> WrittenTables:
    """Write all tables of `draft`.

    Args:
        draft: The version to write.
        parent: The one that it follows.
        documents: Its `documents` table, which is computed once.
        count: How many rows that must have.
        tables: The small tables, which get their sizes and people's labels here.
        progress: It is warned of an incomplete feed, and of labels that need attention.
        feed: The change feed. By default it is found by comparing `documents` with the parent's.

    Raises:
        SparkTopicsError: Another number of documents than `count` was written.
    """
    documents = _write_and_read_back(documents, draft.folder / "documents")
    if feed is None:
        feed = feed_from(parent, documents) if parent else Feed(first_feed(documents))
    if not feed.is_complete:
        progress.warn("The change feed cannot tell which documents have gone, so its readers need a full reload.")
    changes = dict.fromkeys(REASONS, 0)
    changes.update(_write_and_read_back(feed.rows, draft.folder / "changes").groupBy("reason").count().collect())

    counts = count_documents(documents)
    if counts.by_status.total() != count:
        raise SparkTopicsError(
            f"{counts.by_status.total():,} documents were written, but {count:,} were read. Either the input changed "
            "during the run, or the file system lost or repeated a task's output."
        )

    labels = read_labels(draft.root)
    hierarchy = with_sizes(curated(tables.by_name["hierarchy"], labels), "node_id", counts.by_node)
    events = tables.events + _relabelled(if_comparable(parent), hierarchy, tables.events)
    examples = find_examples(documents)
    small = tables.by_name | {
        "hierarchy": hierarchy,
        "topics": with_hierarchy_labels(tables.by_name["topics"], hierarchy),
        "clusters": examples.add_typical_documents(
            with_sizes(tables.by_name["clusters"], "cluster", counts.by_cluster)
        ),
        "topic_history": pa.Table.from_pylist([event._asdict() for event in events], _TOPIC_HISTORY),
    }
    for name, table in small.items():
        draft.write_table(name, table)
    _warn_of_labels(events, labels, hierarchy, progress)
    document_bytes = sum(file_sizes(draft.folder, "documents").values())
    return WrittenTables(small, examples, counts, changes, feed.is_complete, document_bytes)


def if_comparable(library: Library | None) -> Library | None:
    """Return `library`, or None if its small tables are damaged: a version that mends it is compared with nothing."""
    with suppress(DamagedVersion):
        if library and all(map(library.checked_files, ("topics", "clusters", "hierarchy"))):
            return library
    return None


def _ids_in(library: Library) -> list[tuple[str, int]]:
    """The kind and id of each topic, node and cluster."""
    topics = set(library.topics["topic_id"].to_pylist())
    nodes = [("topic" if node in topics else "node", node) for node in library.hierarchy["node_id"].to_pylist()]
    return [*nodes, *(("cluster", cluster) for cluster in library.clusters["cluster"].to_pylist())]


def _write_and_read_back(table: DataFrame, folder: Location) -> DataFrame:
    table.write.parquet(folder.uri)
    return read_files(table.sparkSession, [folder], table.schema)


def _relabelled(parent: Library | None, hierarchy: pa.Table, events: list[Event]) -> list[Event]:
    """The events where people's labels were given, changed or taken back. Those from terms change with each refit."""

    def given_labels(table: pa.Table) -> dict[int, str]:
        return {node["node_id"]: node["label"] for node in table.to_pylist() if node["label_source"] == "curated"}

    before = given_labels(parent.as_published("hierarchy")) if parent else {}
    now = given_labels(hierarchy)
    return [
        Event(event.kind, event.id, "relabelled", [], None)
        for event in events
        if event.kind != "cluster" and event.event == "continued" and before.get(event.id) != now.get(event.id)
    ]


def _warn_of_labels(events: list[Event], labels: dict[int, Label], hierarchy: pa.Table, progress: Progress) -> None:
    for event in events:
        if event.kind != "cluster" and event.event in ("merged", "retired") and event.id in labels:
            progress.warn(f"The {event.kind} {event.id}, labelled {labels[event.id].text!r}, was {event.event}.")
    for node in hierarchy.filter(hierarchy["needs_review"]).to_pylist():
        progress.warn(f"The label {node['label']!r} of {node['node_id']} needs review: its terms have drifted.")
