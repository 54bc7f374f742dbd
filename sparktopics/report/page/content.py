"""What the report shows of a version, as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.config.sources import flatten
from sparktopics.library.layout import version_number
from sparktopics.library.manifest import Manifest
from sparktopics.library.reading import Library
from sparktopics.report.relevance import relevant_counts
from sparktopics.stages.model import Model
from sparktopics.stages.zones.cuts import fitted_cubic
from sparktopics.stages.zones.stage import ZonesStage
from sparktopics.topics.label_filter import LabelFilter
from sparktopics.topics.topic_map import map_positions, related_topics, topic_similarities

if TYPE_CHECKING:
    from sparktopics.report.examples import Example, Examples

_MOST_EVENTS, _MOST_MOVERS, _MOST_MESSAGES = 300, 12, 50
_WORDED = ("hierarchy", "clusters")


class Version(NamedTuple):
    """One that is about to be published."""

    name: str  # the library's
    manifest: Manifest
    tables: dict[str, pa.Table]  # all but those with a row per document
    examples: Examples
    model: Model
    is_shared: NDArray[np.bool_]  # by term: enough documents have it for it to be shown
    parent: Library | None


class Detail(NamedTuple):
    terms: int  # for each topic and each place of the slider
    searchable: int  # further terms, the most frequent
    documents: int  # for each topic and cluster
    characters: int  # of an id, title, label or term

    def cut(self, value: object, times: int = 1) -> str:
        text, most = value.hex() if isinstance(value, bytes | bytearray) else str(value), times * self.characters
        return text if len(text) <= most else f"{text[: most - 1]}…"

    def words(self, words: Iterable[str]) -> list[str]:
        return [self.cut(word) for word in words][: self.terms]

    def document(self, example: Example) -> dict[str, Any]:
        texts = {"title": example.title, "excerpt": example.excerpt}
        shown = {name: self.cut(text, 5 if name == "excerpt" else 1) for name, text in texts.items() if text}
        return {"id": self.cut(example.doc_id), "value": round(example.value, 3)} | shown


DETAILS = (Detail(15, 30_000, 5, 200), Detail(10, 10_000, 3, 80), Detail(5, 0, 1, 40), Detail(2, 0, 0, 16))


def page_data(version: Version, details: Iterable[Detail]) -> Iterator[dict[str, Any]]:
    manifest, model = version.manifest, version.model
    alike, label_filter = topic_similarities(model.centroids), LabelFilter.of(model.vocabulary, version.is_shared)
    version = version._replace(
        tables=version.tables | {name: label_filter.table(version.tables[name]) for name in _WORDED}
    )
    shared = replace(model.topics, counts=model.topics.counts.where(version.is_shared[model.topics.counts.row_ids]))
    # A stray's words may be too rare for the vocabulary, but one text has them.
    stray_words = list if manifest.settings.get("report", {}).get("min_df") == 1 else label_filter.words
    places, near = map_positions(alike, model.tree.paths).round(3).tolist(), related_topics(alike)
    for detail in details:
        uses = relevant_counts(shared, model.vocabulary, detail.terms, detail.searchable)
        terms, numbers = np.unique(uses.indices, return_inverse=True)
        entries = list(zip(numbers.tolist(), uses.data.astype(float).round(1).tolist(), strict=True))
        topics = [
            facts
            | {"x": places[k][0], "y": places[k][1], "near": model.ids.nodes[near[k]].tolist()}
            | {"terms": entries[uses.indptr[k] : uses.indptr[k + 1]]}
            for k, facts in enumerate(_topics(version, detail))
        ]
        yield {
            "name": detail.cut(version.name),
            "version": version_number(manifest.version),
            "created": manifest.created,
            "release": manifest.sparktopics_version,
            "counts": asdict(manifest.counts),
            "terms": [detail.cut(model.vocabulary.displays[term]) for term in terms.tolist()],
            "termTokens": model.vocabulary.token_counts[terms].tolist(),
            "topics": topics,
            "nodes": [_node(row, detail) for row in version.tables["hierarchy"].to_pylist()],
            "clusters": [_cluster(row, version.examples, detail) for row in version.tables["clusters"].to_pylist()],
            "strays": [
                detail.document(each) | {"reason": each.reason, "terms": detail.words(stray_words(each.terms or ()))}
                for each in version.examples.strays
            ],
            "prior": {"shape": model.stage(ZonesStage).cuts.shape, "cubic": _cubic(model)},
            "run": _run(manifest),
            "changes": version.parent and _changes(version, version.parent, label_filter, detail),
        }


def _topics(version: Version, detail: Detail) -> Iterator[dict[str, Any]]:
    model, clusters = version.model, version.tables["clusters"]
    sizes = dict(zip(clusters["cluster"].to_pylist(), clusters["size"].to_pylist(), strict=True))
    held = model.clusters.topic_shares * np.array([[sizes[each]] for each in model.ids.clusters.tolist()])
    for place, row in enumerate(version.tables["topics"].to_pylist()):
        yield {
            "id": row["topic_id"],
            "share": round(row["prevalence"], 6),
            "alpha": float(f"{row['alpha']:.5g}"),
            "zone": row["zone"],
            "background": row["is_background"],
            "coherence": row["coherence"] and round(row["coherence"], 3),
            "cluster": int(model.ids.clusters[held[:, place].argmax()]) if held[:, place].any() else None,
            "documents": [*map(detail.document, version.examples.topics[row["topic_id"]][: detail.documents])],
        }


def _described(row: dict[str, Any], detail: Detail) -> dict[str, Any]:
    return {"label": detail.cut(row["label"]), "size": row["size"], "terms": detail.words(row["top_terms"])}


def _node(row: dict[str, Any], detail: Detail) -> dict[str, Any]:
    return {"id": row["node_id"], "parent": row["parent_id"], "source": row["label_source"]} | _described(row, detail)


def _cluster(row: dict[str, Any], examples: Examples, detail: Detail) -> dict[str, Any]:
    documents = [*map(detail.document, examples.clusters[row["cluster"]][: detail.documents])]
    return {"id": row["cluster"], "topics": row["top_topics"], "documents": documents} | _described(row, detail)


def _cubic(model: Model) -> list[float]:
    if model.stage(ZonesStage).cuts.shape in ("flat", "too_few_topics"):
        return []
    values = fitted_cubic(np.sort(model.topics.alpha))(np.arange(len(model.topics)))
    return [float(f"{value:.5g}") for value in values]


def _run(manifest: Manifest) -> dict[str, Any]:
    settings, trained = flatten(manifest.settings), manifest.trained
    chosen = {
        name: f"{value} (auto)"
        for name, value in manifest.as_json()["resolved"].items()
        if settings.get(name) == "auto"
    }
    added = {"stop_words": len(settings.get("stop_words", ())) or None}
    shown = {
        name: value for name, value in (settings | chosen | added).items() if value is not None and "." not in name
    }
    return {
        "work": manifest.work,
        **{
            name: [text[:1000] for text in getattr(manifest, name)[:_MOST_MESSAGES]] for name in ("reasons", "warnings")
        },
        "settings": {name: str(value).translate(dict.fromkeys(b"[]'")) or "none" for name, value in shown.items()},
        "seconds": manifest.seconds,
        "converged": manifest.converged,
        "trainedIn": version_number(trained.version),
        "history": [*map(asdict, trained.history[:: 1 + len(trained.history) // 2_000])],
    }


def _changes(version: Version, parent: Library, label_filter: LabelFilter, detail: Detail) -> dict[str, Any]:
    def by_id(hierarchy: pa.Table, clusters: pa.Table) -> dict[tuple[bool, int], dict[str, Any]]:
        nodes = {(False, row["node_id"]): row for row in hierarchy.to_pylist()}
        return nodes | {(True, row["cluster"]): row for row in clusters.to_pylist()}

    then = by_id(*(label_filter.table(parent.table(name)) for name in _WORDED))  # their words may have gone since
    now = by_id(*(version.tables[name] for name in _WORDED))
    known, history = then | now, version.tables["topic_history"].to_pylist()
    others = [row for row in history if row["event"] != "continued"]

    def event(row: dict[str, Any]) -> dict[str, Any]:
        label, *related = (
            detail.cut(known[row["kind"] == "cluster", each]["label"]) for each in (row["id"], *row["related_ids"][:3])
        )
        return {name: row[name] for name in ("kind", "id", "event")} | {"label": label, "related": related}

    def totals(manifest: Manifest) -> dict[str, int]:
        facts = asdict(manifest.counts) | asdict(manifest.resolved)
        return {name: facts[name] for name in ("documents", "topics", "clusters", "strays", "terms")}

    kept = (key for topic in version.tables["topics"]["topic_id"].to_pylist() if (key := (False, topic)) in then)
    moves = [(key[1], now[key]["size"] - then[key]["size"]) for key in kept]
    return {
        "parent": version_number(parent.version),
        "growth": {name: total - totals(parent.metadata)[name] for name, total in totals(version.manifest).items()},
        "documents": version.manifest.changes,
        "movers": sorted((move for move in moves if move[1]), key=lambda move: -abs(move[1]))[:_MOST_MOVERS],
        "continued": len(history) - len(others),
        "others": len(others),
        "events": [*map(event, others[:_MOST_EVENTS])],
    }
