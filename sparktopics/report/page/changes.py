"""The data of the report's Changes view: how a version differs from its parent."""

from typing import Any

import pyarrow as pa

from sparktopics.library.layout import version_number
from sparktopics.library.manifest import Manifest
from sparktopics.library.reading import Library
from sparktopics.report.page.limits import PAGE, Detail
from sparktopics.topics.label_filter import LabelFilter

_RowsById = dict[int, dict[str, Any]]


def changes_data(
    manifest: Manifest, tables: dict[str, pa.Table], parent: Library, label_filter: LabelFilter, detail: Detail
) -> dict[str, Any]:
    """Compare a version with its parent, as JSON.

    Args:
        manifest: The version's manifest.
        tables: Its small tables, with their labels filtered already.
        parent: The version before it.
        label_filter: Applied to the parent's labels too, as their words may have been erased since.
        detail: How long a label may be.
    """
    old_nodes = _rows_by_id(label_filter.table(parent.hierarchy), "node_id")
    old_clusters = _rows_by_id(label_filter.table(parent.clusters), "cluster")
    nodes = _rows_by_id(tables["hierarchy"], "node_id")
    # An event may name an id that has gone, whose label only the parent has.
    known_nodes = old_nodes | nodes
    known_clusters = old_clusters | _rows_by_id(tables["clusters"], "cluster")

    history = tables["topic_history"].to_pylist()
    events = [row for row in history if row["event"] != "continued"]
    old_totals = _totals(parent.metadata)
    return {
        "parent": version_number(parent.version),
        "growth": {name: total - old_totals[name] for name, total in _totals(manifest).items()},
        "documents": manifest.changes,
        "movers": _movers(tables["topics"]["topic_id"].to_pylist(), old_nodes, nodes),
        "continued": len(history) - len(events),
        "others": len(events),
        "events": [
            _event(row, known_clusters if row["kind"] == "cluster" else known_nodes, detail)
            for row in events[: PAGE.max_events]
        ],
    }


def _rows_by_id(table: pa.Table, id_column: str) -> _RowsById:
    return {row[id_column]: row for row in table.to_pylist()}


def _totals(manifest: Manifest) -> dict[str, int]:
    return {
        "documents": manifest.counts.documents,
        "topics": manifest.resolved.topics,
        "clusters": manifest.resolved.clusters,
        "strays": manifest.counts.strays,
        "terms": manifest.counts.terms,
    }


def _movers(topic_ids: list[int], old_nodes: _RowsById, nodes: _RowsById) -> list[tuple[int, int]]:
    """The topics of both versions that gained or lost the most documents, as pairs of id and gain."""
    gains = {topic: nodes[topic]["size"] - old_nodes[topic]["size"] for topic in topic_ids if topic in old_nodes}
    moved = sorted((topic for topic in gains if gains[topic]), key=lambda topic: -abs(gains[topic]))
    return [(topic, gains[topic]) for topic in moved[: PAGE.max_movers]]


def _event(row: dict[str, Any], known: _RowsById, detail: Detail) -> dict[str, Any]:
    """A row of `topic_history`, with the labels that its ids have among the `known` rows of its kind."""
    return {
        "kind": row["kind"],
        "id": row["id"],
        "event": row["event"],
        "label": detail.shorten(known[row["id"]]["label"]),
        "related": [detail.shorten(known[other]["label"]) for other in row["related_ids"][: PAGE.max_related]],
    }
