"""The ways in which a library divides its documents, each with a topic model and top terms to be judged by."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.stages.model import Model
from sparktopics.topics.model import LEAST_WEIGHT, Topics


class Grouping(NamedTuple):
    name: str
    column: str  # a document's group, as an SQL expression over the `documents` table
    topics: Topics | None  # the groups, each taken as one topic
    top_terms: list[Integers]
    is_level: bool = False  # of the tree, so that broader classes apply too


def groupings_of(model: Model, clusters: pa.Table, hierarchy: pa.Table) -> list[Grouping]:
    numbers = {display: number for number, display in reversed(list(enumerate(model.vocabulary.displays)))}

    def top_terms(table: pa.Table) -> list[Integers]:
        return [np.array([numbers[term] for term in terms], np.int64) for terms in table["top_terms"].to_pylist()]

    *uppers, leaves = (top_terms(hierarchy.filter(np.equal(hierarchy["level"], n))) for n in range(model.tree.depth))
    shares = model.clusters.topic_shares.T * np.maximum(clusters["size"], 1)
    found = [
        Grouping("topics", "top_topic", model.topics, leaves),
        Grouping("clusters", "cluster", _pooled(model.topics, shares), top_terms(clusters)),
    ]
    for level, terms in enumerate(uppers):
        nodes = model.tree.paths[:, level]
        pooled = _pooled(model.topics, nodes[:, None] == np.unique(nodes))
        found.append(Grouping(f"level {level}", f"path[{level}]", pooled, terms, is_level=True))
        if model.topic_levels:
            found.append(Grouping(f"level {level}, own model", f"level_classes[{level}]", None, [], is_level=True))
    return found


def _pooled(topics: Topics, weights: Any) -> Topics:
    """Each topic's counts and prior, dealt out to the groups in proportion to `weights` (K x groups)."""
    shares = (weights + 1e-9) / (weights + 1e-9).sum(1, keepdims=True)
    kept = sparse.csr_array(np.where(shares >= LEAST_WEIGHT * shares.max(1, keepdims=True), shares, 0))
    counts = CSR.from_scipy(topics.counts.to_scipy(len(topics)) @ kept)
    return replace(topics, counts=counts, alpha=(topics.alpha @ shares).astype(np.float32), names=())
