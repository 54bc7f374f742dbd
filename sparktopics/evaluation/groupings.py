"""The ways in which a library divides its documents: by topic, by cluster, and by each level of the hierarchy."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.stages.model import Model
from sparktopics.topics.matrices import row_shares
from sparktopics.topics.model import TOPICS, Topics


class Grouping(NamedTuple):
    """One division of the documents into groups, with what is needed to judge it.

    Attributes:
        name: As the evaluation shows it.
        column: A document's group, as an SQL expression over the `documents` table.
        topics: The groups, each taken as one topic, for perplexity; None if they cannot be.
        top_terms: The indices of each group's top terms, for coherence.
        is_level: Whether it is a level of the hierarchy, so that it is judged against the broader classes too.
    """

    name: str
    column: str
    topics: Topics | None
    top_terms: list[Integers]
    is_level: bool = False


def list_groupings(model: Model, clusters: pa.Table, hierarchy: pa.Table) -> list[Grouping]:
    """List the groupings of a library.

    Args:
        model: The library's model.
        clusters: Its `clusters` table.
        hierarchy: Its `hierarchy` table.

    Returns:
        The topics, the clusters, and then each level above the topics, from the top. In a bag-of-topics library, each
        level is followed by the classes of that level's own model.
    """
    index_by_display: dict[str, int] = {}
    for index, display in enumerate(model.vocabulary.displays):
        index_by_display.setdefault(display, index)

    def top_terms(table: pa.Table) -> list[Integers]:
        lists = table["top_terms"].to_pylist()
        return [np.array([index_by_display[display] for display in displays], np.int64) for displays in lists]

    def top_terms_at(level: int) -> list[Integers]:
        return top_terms(hierarchy.filter(np.equal(hierarchy["level"], level)))

    topic_level = model.tree.depth - 1
    cluster_weights = model.clusters.topic_shares.T * np.maximum(clusters["size"], 1)
    groupings = [
        Grouping("topics", "top_topic", model.topics, top_terms_at(topic_level)),
        Grouping("clusters", "cluster", _pool_topics(model.topics, cluster_weights), top_terms(clusters)),
    ]
    for level in range(topic_level):
        ancestors = model.tree.paths[:, level]
        pooled = _pool_topics(model.topics, ancestors[:, None] == np.unique(ancestors))
        groupings.append(Grouping(f"level {level}", f"path[{level}]", pooled, top_terms_at(level), is_level=True))
        if model.topic_levels:
            groupings.append(Grouping(f"level {level}, own model", f"level_classes[{level}]", None, [], is_level=True))
    return groupings


def _pool_topics(topics: Topics, weights: Any) -> Topics:
    """Make a topic for each group, by sharing out each topic's counts and alpha by `weights` (K x groups)."""
    shares = row_shares(weights + 1e-9)  # a topic that no group has goes to all alike
    # The counts leave out the lightest shares, so that they stay sparse.
    is_kept = shares >= TOPICS.min_weight * shares.max(1, keepdims=True)
    counts = topics.counts.to_scipy(len(topics)) @ sparse.csr_array(np.where(is_kept, shares, 0))
    return replace(topics, counts=CSR.from_scipy(counts), alpha=(topics.alpha @ shares).astype(np.float32), names=())
