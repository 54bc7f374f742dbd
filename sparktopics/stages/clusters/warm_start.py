"""Starting the clusters from the previous ones after a refit, so that documents stay where they were."""

from dataclasses import dataclass

import numpy as np

from sparktopics.kernels.csr import Floats, Integers
from sparktopics.stages.clusters.by_terms import TermClusters
from sparktopics.stages.interface import PreviousModel
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.agglomerative import merge_to, merges
from sparktopics.topics.kmeans import nearest_by_cosine, spherical_kmeans
from sparktopics.topics.matrices import group_sums, normalise_rows


@dataclass(frozen=True)
class ClusterWarmStartConstants:
    """When clusters come and go on a refit."""

    #: A cluster stays if this share of its topics' weight is left. Higher retires it sooner, and moves more documents.
    min_surviving_share: float = 0.2
    #: A new theme becomes a cluster from this share of a mean cluster's size. Lower shows it sooner, and adds more
    #: small clusters.
    min_theme_size: float = 0.2
    #: New topics whose documents have this cosine are one theme. Higher gives more, and narrower, new clusters.
    same_theme_cosine: float = 0.4
    #: Rounds of k-means from the previous clusters. More fit the corpus better, and move more documents.
    rounds: int = 2


CLUSTER_WARM_START = ClusterWarmStartConstants()

_UNASSIGNED = -1


def inherited_groups(
    sample: FittingSample, rows: Integers, clusters: TermClusters, previous: PreviousModel, count: int | None
) -> Integers | None:
    """Divide documents as the previous clusters did, less the themes that went and with those that came.

    Args:
        sample: The fitting sample under the present topics.
        rows: Those of its documents to divide.
        clusters: The previous clusters.
        previous: The model that they belong to.
        count: The number of groups wanted, or None for as many as there turn out to be.

    Returns:
        A group for each of `rows`; or None if that gives fewer than `count`.
    """
    tuning, points = CLUSTER_WARM_START, sample.smoothed_points[rows]
    shares = clusters.topic_shares
    survives = (shares @ previous.transfer).sum(1) >= tuning.min_surviving_share * shares.sum(1)
    weights = sample.vocabulary.reindex_rows(previous.vocabulary, clusters.weights)
    groups, scores = nearest_by_cosine(
        sample.inferred.vectors.take(rows), weights.where(survives[weights.indices]), len(clusters)
    )
    groups[scores == 0] = _UNASSIGNED

    top_topics = sample.inferred.mixtures.first_indices[rows]
    novel = np.flatnonzero(previous.is_new_theme[top_topics])
    if len(novel):
        new_topics, themes = np.unique(top_topics[novel], return_inverse=True)
        themes = _merge_alike(group_sums(points[novel], themes, len(new_topics)))[themes]
        is_large = np.bincount(themes)[themes] >= tuning.min_theme_size * len(rows) / len(clusters)
        groups[novel[is_large]] = len(clusters) + themes[is_large]

    assigned = np.flatnonzero(groups != _UNASSIGNED)
    used, groups = np.unique(groups[assigned], return_inverse=True)
    if len(used) < (count or 1):
        return None
    sums = group_sums(points[assigned], groups, len(used))
    if count and count < len(used):
        sums = group_sums(sums, merge_to(sums @ sums.T, count), count)
    return spherical_kmeans(points, sums, tuning.rounds)


def _merge_alike(sums: Floats) -> Integers:
    """Label groups, given the sums of their points, by merging them while any two are one theme."""
    labels = np.arange(len(sums))
    steps = merges(sums @ sums.T)
    while True:
        directions = normalise_rows(group_sums(sums, labels, labels.max() + 1))
        if np.triu(directions @ directions.T, 1).max() < CLUSTER_WARM_START.same_theme_cosine:
            return labels
        labels, _ = next(steps)
