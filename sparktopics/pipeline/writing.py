"""Writing a version's tables."""

from contextlib import suppress
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import DataFrame

from sparktopics.errors import DamagedVersion, SparkTopicsError
from sparktopics.incremental.feed import REASONS, first_feed
from sparktopics.incremental.feed_history import Feed, feed_from
from sparktopics.library.curation import curated, labelled_like, read_labels
from sparktopics.library.files import sizes_in
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library
from sparktopics.pipeline.counts import count_documents
from sparktopics.progress import Progress
from sparktopics.report.examples import Examples, find_examples
from sparktopics.spark.files import read_files
from sparktopics.storage.location import Location
from sparktopics.topics.ids import Event

_HISTORY = pa.schema(
    {
        "kind": pa.string(),
        "id": pa.int32(),
        "event": pa.string(),
        "related_ids": pa.list_(pa.int32()),
        "similarity": pa.float64(),
    }
)


class LookupTables(NamedTuple):
    """The small tables, before the documents are counted and people's labels are applied."""

    topics: pa.Table
    clusters: pa.Table
    hierarchy: pa.Table
    events: list[Event]

    @staticmethod
    def kept(library: Library, former: Library | None) -> "LookupTables":
        """The library's own, as they would follow `former`'s."""
        then, now = _ids_of(former) if former else {}, _ids_of(library)
        events = [
            Event(*key, "continued" if key in then else "new", [], 1.0 if library is former else None) for key in now
        ]
        events += [Event(*key, "retired", [], None) for key in sorted(set(then) - set(now))]
        return LookupTables(library.topics, library.clusters, library.hierarchy, events)


class Written(NamedTuple):
    facts: dict[str, Any]  # for the manifest
    tables: dict[str, pa.Table]
    examples: Examples

    def over(self, manifest: dict[str, Any]) -> dict[str, Any]:
        return manifest | self.facts | {"counts": manifest["counts"] | self.facts["counts"]}


def comparable(library: Library | None) -> Library | None:
    """The library, unless its small tables are damaged: a version that mends it is then compared with nothing."""
    with suppress(DamagedVersion):
        if library and all(map(library.checked_files, ("topics", "clusters", "hierarchy"))):
            return library
    return None


def _ids_of(library: Library) -> dict[tuple[str, int], None]:
    topics = set(library.topics["topic_id"].to_pylist())
    nodes = [("topic" if node in topics else "node", node) for node in library.hierarchy["node_id"].to_pylist()]
    return dict.fromkeys([*nodes, *(("cluster", cluster) for cluster in library.clusters["cluster"].to_pylist())])


def write_version(
    draft: Draft,
    parent: Library | None,
    documents: DataFrame,
    count: int,
    tables: LookupTables,
    progress: Progress,
    feed: Feed | None = None,
) -> Written:
    """The tables, of `count` documents. Without a `feed`, it is worked out."""
    documents = _written(documents, draft.folder / "documents")
    if feed is None:
        feed = feed_from(parent, documents) if parent else Feed(first_feed(documents))
    if not feed.is_complete:
        progress.warn("The change feed cannot tell which documents have gone, so its readers need a full reload.")
    reasons = dict(map(tuple, _written(feed.rows, draft.folder / "changes").groupBy("reason").count().collect()))

    census, labels = count_documents(documents), read_labels(draft.root)
    if (written := census.counts["documents"]) != count:
        raise SparkTopicsError(
            f"{written:,} documents were written, but {count:,} were read. Either the input changed during the run, "
            "or the file system lost or repeated a task's output."
        )
    hierarchy = census.hierarchy(curated(tables.hierarchy, labels))
    events = tables.events + _relabelled(comparable(parent), hierarchy, tables.events)
    examples = find_examples(documents)
    small = {
        "hierarchy": hierarchy,
        "topics": labelled_like(tables.topics, hierarchy),
        "clusters": examples.added_to(census.clusters(tables.clusters)),
        "topic_history": pa.Table.from_pylist([event._asdict() for event in events], _HISTORY),
    }
    for name, table in small.items():
        draft.write_table(name, table)

    for event in events:
        if event.kind != "cluster" and event.event in ("merged", "retired") and event.id in labels:
            progress.warn(f"The {event.kind} {event.id}, labelled {labels[event.id].text!r}, was {event.event}.")
    for node in hierarchy.filter(hierarchy["needs_review"]).to_pylist():
        progress.warn(f"The label {node['label']!r} of {node['node_id']} needs review: its terms have drifted.")
    changes = {reason: reasons.get(reason, 0) for reason in REASONS}
    facts = {"counts": dict(census.counts), "changes": changes, "feed_is_complete": feed.is_complete}
    facts["document_bytes"] = sum(sizes_in(draft.folder, "documents").values())
    return Written(facts, small, examples)


def _written(table: DataFrame, folder: Location) -> DataFrame:
    table.write.parquet(folder.uri)
    return read_files(table.sparkSession, [folder], table.schema)


def _relabelled(parent: Library | None, hierarchy: pa.Table, events: list[Event]) -> list[Event]:
    """Where people's labels were given, changed or taken back. Labels from terms change with every refit."""

    def given(table: pa.Table) -> dict[int, str]:
        return {node["node_id"]: node["label"] for node in table.to_pylist() if node["label_source"] == "curated"}

    then, now = given(parent.as_published("hierarchy")) if parent else {}, given(hierarchy)
    continued = (event for event in events if event.kind != "cluster" and event.event == "continued")
    return [
        Event(each.kind, each.id, "relabelled", [], None) for each in continued if then.get(each.id) != now.get(each.id)
    ]


def has_new_labels(library: Library) -> bool:
    return library.hierarchy["label"] != library.as_published("hierarchy")["label"]
