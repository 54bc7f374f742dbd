"""The data of a version's report, as the JSON that the page's scripts read.

A term is *shared* if at least `report.min_df` texts have it. The report shows no other terms.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.library.layout import version_number
from sparktopics.library.manifest import Manifest
from sparktopics.library.reading import Library
from sparktopics.report.page.changes import changes_data
from sparktopics.report.page.limits import PAGE, Detail
from sparktopics.report.page.run import run_data
from sparktopics.report.relevance import relevant_counts
from sparktopics.stages.model import Model
from sparktopics.stages.zones.cuts import fitted_cubic
from sparktopics.stages.zones.stage import ZonesStage
from sparktopics.topics.label_filter import LabelFilter
from sparktopics.topics.model import Topics
from sparktopics.topics.topic_map import map_positions, related_topics, topic_similarities

if TYPE_CHECKING:
    from sparktopics.report.examples import Example, Examples


class ReportInputs(NamedTuple):
    """All that the report needs of a version that is about to be published.

    Attributes:
        name: The library's name, which heads the page.
        manifest: The version's manifest so far.
        tables: Its tables by name, except those with a row for each document.
        examples: The documents to show.
        model: Its fitted model.
        min_df: The setting `report.min_df`.
        is_shared: W: whether enough texts have each term for it to be shown.
        parent: The version to show changes from, if there is one.
    """

    name: str
    manifest: Manifest
    tables: dict[str, pa.Table]
    examples: Examples
    model: Model
    min_df: int
    is_shared: NDArray[np.bool_]
    parent: Library | None


class _TopicTerms(NamedTuple):
    """The terms that the page carries. Each is stored once, and the topics refer to it by its position."""

    indices: NDArray[np.integer]  # in the vocabulary, ascending
    by_topic: list[list[tuple[int, float]]]  # pairs of a position in `indices` and the term's expected tokens


def page_data(version: ReportInputs, details: Iterable[Detail]) -> Iterator[dict[str, Any]]:
    """Yield the page's data for `version` at each of the levels in `details`. What they share is computed once."""
    manifest = version.manifest
    model = version.model
    label_filter = LabelFilter.for_vocabulary(model.vocabulary, version.is_shared)
    tables = version.tables | {name: label_filter.table(version.tables[name]) for name in ("hierarchy", "clusters")}
    counts = model.topics.counts
    shared_topics = replace(model.topics, counts=counts.where(version.is_shared[counts.row_ids]))
    map_points = _map_points(model)

    for detail in details:
        terms = _topic_terms(shared_topics, model, detail)
        topics = zip(_topics(version, detail), map_points, terms.by_topic, strict=True)
        yield {
            "name": detail.shorten(version.name),
            "version": version_number(manifest.version),
            "created": manifest.created,
            "release": manifest.sparktopics_version,
            "counts": asdict(manifest.counts),
            "terms": [detail.shorten(model.vocabulary.displays[term]) for term in terms.indices.tolist()],
            "termTokens": model.vocabulary.token_counts[terms.indices].tolist(),
            "topics": [topic | point | {"terms": entries} for topic, point, entries in topics],
            "nodes": [_node(row, detail) for row in tables["hierarchy"].to_pylist()],
            "clusters": [_cluster(row, version.examples, detail) for row in tables["clusters"].to_pylist()],
            "strays": _strays(version, label_filter, detail),
            "prior": _prior(model),
            "run": run_data(manifest),
            "changes": changes_data(manifest, tables, version.parent, label_filter, detail) if version.parent else None,
        }


def _map_points(model: Model) -> list[dict[str, Any]]:
    """Each topic's coordinates on the map, and the ids of the topics most like it."""
    similarities = topic_similarities(model.centroids)
    positions = map_positions(similarities, model.tree.paths).round(3).tolist()
    return [
        {"x": x, "y": y, "near": model.ids.nodes[related].tolist()}
        for (x, y), related in zip(positions, related_topics(similarities), strict=True)
    ]


def _topic_terms(shared_topics: Topics, model: Model, detail: Detail) -> _TopicTerms:
    counts = relevant_counts(shared_topics, model.vocabulary, detail.terms, detail.searchable)
    indices, positions = np.unique(counts.indices, return_inverse=True)
    entries = list(zip(positions.tolist(), counts.data.astype(float).round(1).tolist(), strict=True))
    return _TopicTerms(indices, [entries[start:end] for start, end in pairwise(counts.indptr)])


def _topics(version: ReportInputs, detail: Detail) -> list[dict[str, Any]]:
    """Each topic's figures and examples. Its label is in its node of the hierarchy."""
    main_clusters = _main_clusters(version.model, version.tables["clusters"])
    return [
        {
            "id": row["topic_id"],
            "share": round(row["prevalence"], 6),
            "alpha": _round_to_five_digits(row["alpha"]),
            "zone": row["zone"],
            "background": row["is_background"],
            "coherence": None if row["coherence"] is None else round(row["coherence"], 3),
            "cluster": cluster,
            "documents": _typical_documents(version.examples.topics[row["topic_id"]], detail),
        }
        for row, cluster in zip(version.tables["topics"].to_pylist(), main_clusters, strict=True)
    ]


def _main_clusters(model: Model, clusters: pa.Table) -> list[int | None]:
    """For each topic, the id of the cluster that holds the most of it; None if no cluster holds any."""
    size_by_id = dict(zip(clusters["cluster"].to_pylist(), clusters["size"].to_pylist(), strict=True))
    sizes = np.array([size_by_id[cluster] for cluster in model.ids.clusters.tolist()])
    masses = model.clusters.topic_shares * sizes[:, None]  # clusters x K
    return [int(model.ids.clusters[mass.argmax()]) if mass.any() else None for mass in masses.T]


def _node(row: dict[str, Any], detail: Detail) -> dict[str, Any]:
    return {"id": row["node_id"], "parent": row["parent_id"], "source": row["label_source"]} | _heading(row, detail)


def _cluster(row: dict[str, Any], examples: Examples, detail: Detail) -> dict[str, Any]:
    documents = _typical_documents(examples.clusters[row["cluster"]], detail)
    return {"id": row["cluster"], "topics": row["top_topics"], "documents": documents} | _heading(row, detail)


def _heading(row: dict[str, Any], detail: Detail) -> dict[str, Any]:
    """The label, size and top terms of a node or a cluster."""
    return {"label": detail.shorten(row["label"]), "size": row["size"], "terms": detail.shorten_terms(row["top_terms"])}


def _strays(version: ReportInputs, label_filter: LabelFilter, detail: Detail) -> list[dict[str, Any]]:
    # The filter knows only the vocabulary. A stray's words may be too rare for that, but one text does have them.
    is_one_text_enough = version.min_df == 1
    strays = []
    for example in version.examples.strays:
        terms = example.terms or []
        shown_terms = detail.shorten_terms(terms if is_one_text_enough else label_filter.words(terms))
        strays.append(_document(example, detail) | {"reason": example.reason, "terms": shown_terms})
    return strays


def _typical_documents(examples: list[Example], detail: Detail) -> list[dict[str, Any]]:
    return [_document(example, detail) for example in examples[: detail.documents]]


def _document(example: Example, detail: Detail) -> dict[str, Any]:
    document = {"id": detail.shorten(example.doc_id), "value": round(example.value, 3)}
    if example.title:
        document["title"] = detail.shorten(example.title)
    if example.excerpt:
        document["excerpt"] = detail.shorten(example.excerpt, PAGE.excerpt_length_factor)
    return document


def _prior(model: Model) -> dict[str, Any]:
    """The shape of the curve of the sorted alphas, and the values of the cubic that was fitted to it, if one was."""
    shape = model.stage(ZonesStage).cuts.shape
    if shape in ("flat", "too_few_topics"):
        return {"shape": shape, "cubic": []}
    cubic = fitted_cubic(np.sort(model.topics.alpha))
    return {"shape": shape, "cubic": [_round_to_five_digits(value) for value in cubic(np.arange(len(model.topics)))]}


def _round_to_five_digits(value: float) -> float:
    return float(f"{value:.5g}")
