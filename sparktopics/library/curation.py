"""People's labels for topics and nodes. Each is a file in `curation/` that is never changed or removed."""

import json
import uuid
from typing import Any, NamedTuple

import pyarrow as pa

from sparktopics.arrow import with_columns
from sparktopics.errors import LibraryError
from sparktopics.library.encoding import json_bytes
from sparktopics.library.layout import CURATION, timestamp
from sparktopics.storage import atomic
from sparktopics.storage.location import Location

#: A label needs review when less than this share of the top terms that it was given for is left. Higher catches a
#: changed meaning sooner, and asks for more reviews.
_MIN_TERMS_LEFT = 0.5


class Label(NamedTuple):
    """A name that someone gave to a topic or a node."""

    node_id: int
    text: str  # empty to take a label back
    top_terms: list[str]  # the node's, when it was given


def add_label(root: Location, label: Label) -> None:
    """Record `label` in the library `root`, after all earlier ones."""
    names = _file_names(root)
    number = int(names[-1].partition("-")[0]) + 1 if names else 1
    file = root / CURATION / f"{number:08d}-{uuid.uuid4().hex[:12]}.json"
    atomic.replace(file, json_bytes(label._asdict() | {"created": timestamp()}))


def read_labels(root: Location) -> dict[int, Label]:
    """Return the labels in force, by node id. Raises LibraryError if a label's file is damaged."""
    latest = {}
    for name in _file_names(root):
        file = root / CURATION / name
        try:
            stored = json.loads(file.read())
            latest[stored["node_id"]] = Label(stored["node_id"], stored["text"], stored["top_terms"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise LibraryError(f"The label {file} is damaged: {error}") from None
    return {node: label for node, label in latest.items() if label.text}


def curated(hierarchy: pa.Table, labels: dict[int, Label]) -> pa.Table:
    """Return the `hierarchy` table with `labels` in place of any curated ones that it had."""
    rows = [_label_columns(node, labels.get(node["node_id"])) for node in hierarchy.to_pylist()]
    return with_columns(hierarchy, {name: pa.array([row[name] for row in rows]) for name in rows[0]})


def with_hierarchy_labels(topics: pa.Table, hierarchy: pa.Table) -> pa.Table:
    """Return the `topics` table with each topic's label taken from its row in `hierarchy`."""
    labels = dict(zip(hierarchy["node_id"].to_pylist(), hierarchy["label"].to_pylist(), strict=True))
    return with_columns(topics, {"label": pa.array([labels[topic] for topic in topics["topic_id"].to_pylist()])})


def _file_names(root: Location) -> list[str]:
    """Oldest first."""
    names = (entry.name for entry in (root / CURATION).listing())
    return [name for name in names if name.endswith(".json") and name.partition("-")[0].isdigit()]


def _label_columns(node: dict[str, Any], label: Label | None) -> dict[str, Any]:
    default_label = node.get("default_label", node["label"])
    default_source = node.get("default_source", node["label_source"])
    needs_review = False
    if label:
        terms_left = len(set(label.top_terms) & set(node["top_terms"]))
        needs_review = terms_left < _MIN_TERMS_LEFT * len(label.top_terms)
    return {
        "label": label.text if label else default_label,
        "label_source": "curated" if label else default_source,
        "needs_review": needs_review,
        "default_label": default_label,
        "default_source": default_source,
    }
