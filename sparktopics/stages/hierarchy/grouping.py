"""The standard method of grouping topics into the nodes of each level.

The top level comes from coarse clusters of documents, which follow broad subjects better than merged topics do. Below
it, topics are merged within their top node. Only *anchor* topics, which some document is sure to descend to, make
nodes, so that no node is empty. The others join the anchor that is nearest to them.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.stages.interface import PreviousModel
from sparktopics.stages.shared.coarse_clusters import coarse_clusters, fit_term_classifier
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.agglomerative import merge_to
from sparktopics.topics.kmeans import fill_empty_clusters, nearest_by_cosine, renumber_by_size, spherical_kmeans
from sparktopics.topics.matrices import group_sums, normalise_rows


@dataclass(frozen=True)
class TreeWarmStartConstants:
    """How far a refit may change the tree."""

    #: If new themes have more than this share of the tokens, the tree is made afresh. Lower gives a new subject its
    #: own top node sooner, and moves more topics.
    max_new_share: float = 0.1
    #: Rounds of k-means from the previous top nodes. More fit the corpus better, and move more documents.
    rounds: int = 1


TREE_WARM_START = TreeWarmStartConstants()


class Grouping(NamedTuple):
    """The topics' nodes, before they are numbered through."""

    groups: list[Integers]  # for each level, coarsest first: each topic's group, from 0
    top_weights: CSR | None  # W x the top level's groups, as `Tree.top_weights`


def group_topics(sample: FittingSample, levels: tuple[int, ...], seed: int) -> Grouping:
    """Group the sample's topics afresh, into `levels` nodes on each level."""
    top_count = levels[0]
    clusters, weights = coarse_clusters(sample, np.arange(len(sample)), min(top_count, len(sample)), seed)
    votes = group_sums(sample.mixtures, clusters, top_count).toarray().T  # K x clusters
    agrees_with_top_topic = votes.argmax(1)[sample.inferred.mixtures.first_indices] == clusters
    anchors = _anchors(sample, levels[-1], agrees_with_top_topic)

    votes = votes[anchors]
    top = fill_empty_clusters(votes.argmax(1), votes.max(1) / np.maximum(votes.sum(1), 1e-30), top_count)
    sums = (sample.mixtures.T @ sample.points)[anchors]
    nearest_anchor = _nearest_among(sample, anchors)
    groups = [
        renumber_by_size(merge_to(sums @ sums.T, count, top)[nearest_anchor], count, sample.topics.tokens)
        for count in levels
    ]

    node_of_cluster = np.zeros(top_count, np.int32)
    node_of_cluster[top] = groups[0][anchors]
    return Grouping(groups, weights._replace(indices=node_of_cluster[weights.indices]))


def inherit_groups(sample: FittingSample, tree: Tree, previous: PreviousModel) -> Grouping | None:
    """Group the topics as the `previous` model's `tree` did. A new topic gets the parents of its nearest.

    Returns None if a node would be left empty, or the new themes are large.
    """
    levels, tokens = tree.levels, sample.topics.tokens
    anchors = _anchors(sample, levels[-1])
    continued = anchors[previous.sources[anchors] >= 0]
    paths = tree.paths[previous.sources, :-1]
    leaves_a_node_empty = len(np.unique(paths[continued, -1])) < levels[-1]
    if leaves_a_node_empty or tokens[previous.is_new_theme].sum() > TREE_WARM_START.max_new_share * tokens.sum():
        return None

    follows = np.where(previous.sources >= 0, np.arange(len(paths)), continued[_nearest_among(sample, continued)])
    groups = [(nodes - nodes.min()).astype(np.int64) for nodes in paths[follows].T]

    top_topics = sample.inferred.mixtures.first_indices
    top_nodes = groups[0][top_topics]  # by document
    if tree.top_weights:
        weights = sample.vocabulary.reindex_rows(previous.vocabulary, tree.top_weights)
        by_terms = nearest_by_cosine(sample.inferred.vectors, weights, levels[0])[0]
        top_nodes = np.where(previous.is_new_theme[top_topics], top_nodes, by_terms)
    points = sample.smoothed_points
    top_nodes = spherical_kmeans(points, group_sums(points, top_nodes, levels[0]), TREE_WARM_START.rounds)
    if len(sample) < levels[0]:
        return Grouping(groups, None)
    return Grouping(groups, fit_term_classifier(sample, np.arange(len(sample)), top_nodes, levels[0]).weights)


def _anchors(sample: FittingSample, needed: int, counts: NDArray[np.bool_] | bool = True) -> Integers:
    """The topics that have most of some document that `counts`; or a wider choice, if there are not `needed`."""
    mixtures, is_subject = sample.inferred.mixtures, ~sample.is_background
    weights = mixtures.where(is_subject[mixtures.indices])
    majority = np.where(counts, weights.row_sums() / 2, 1)
    widening: tuple[Any, ...] = (
        weights.indices[weights.data > majority[weights.row_ids]],
        weights.first_indices[weights.row_lengths > 0],
        np.flatnonzero(is_subject),
        np.arange(len(is_subject)),
    )
    return next(topics for topics in map(np.unique, widening) if len(topics) >= needed)


def _nearest_among(sample: FittingSample, chosen: Integers) -> Integers:
    """For each topic, the position in `chosen` of the topic whose documents are nearest to its own."""
    directions = normalise_rows(sample.mixtures.T @ sample.points)
    positions = (directions @ directions[chosen].T).argmax(1)
    positions[chosen] = np.arange(len(chosen))
    return positions
