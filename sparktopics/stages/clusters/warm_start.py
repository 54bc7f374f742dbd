"""The former clusters, carried over to a refitted model."""

import numpy as np

from sparktopics.incremental.alignment import PreviousModel
from sparktopics.kernels.csr import Integers
from sparktopics.stages.clusters.by_terms import ClusterRule
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.kmeans import group_sums, merge_to, merges, nearest, normalise_rows, settle

#: Of a mean cluster's size, for a new theme to be a cluster; and of its topics' weight, for an old one to stay.
_LEAST_SHARE = 0.2
#: New topics whose documents are this alike are one theme.
_ONE_THEME = 0.4


def inherited_groups(
    survey: FittingSample, rows: Integers, previous: PreviousModel, count: int | None
) -> Integers | None:
    """A group for each of the sample's `rows`; or None if the former clusters cannot make `count` of them."""
    former, points = previous.model, survey.smoothed_points[rows]
    if not isinstance(former.clusters, ClusterRule):
        return None
    size, shares = len(former.clusters), former.clusters.topic_shares
    is_alive = (shares @ previous.transfer).sum(1) >= _LEAST_SHARE * shares.sum(1)
    weights = survey.vocabulary.reindex_rows(former.vocabulary, former.clusters.weights)
    groups, scores = nearest(survey.inferred.vectors.take(rows), weights.where(is_alive[weights.indices]), size)
    groups[scores == 0] = -1

    top_topics = survey.inferred.mixtures.first_indices[rows]
    if len(novel := np.flatnonzero(previous.is_new_theme[top_topics])):
        used, themes = np.unique(top_topics[novel], return_inverse=True)
        themes = _joined(group_sums(points[novel], themes, len(used)))[themes]
        is_large = np.bincount(themes)[themes] >= _LEAST_SHARE * len(rows) / size
        groups[novel[is_large]] = size + themes[is_large]

    placed = np.flatnonzero(groups >= 0)
    used, groups = np.unique(groups[placed], return_inverse=True)
    if len(used) < (count or 1):
        return None
    sums = group_sums(points[placed], groups, len(used))
    if count and count < len(used):
        sums = group_sums(sums, merge_to(sums @ sums.T, count), count)
    return settle(points, sums, rounds=2)


def _joined(sums: np.ndarray) -> Integers:
    """Merge groups while any two are alike."""
    labels, steps = np.arange(len(sums)), merges(sums @ sums.T)
    while True:
        directions = normalise_rows(group_sums(sums, labels, labels.max() + 1))
        if np.triu(directions @ directions.T, 1).max() < _ONE_THEME:
            return labels
        labels, _ = next(steps)
