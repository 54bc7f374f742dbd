"""Clusters of documents: found among the topics' centroids, then refined in term space."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.errors import SettingsError
from sparktopics.kernels.sparse import Floats, Integers
from sparktopics.model.clusters import ClusterRule
from sparktopics.model.grouping import (
    centroids_of,
    cluster_points,
    group_sums,
    largest_first,
    merges,
    refine,
    unit_rows,
)
from sparktopics.model.labels import Description, describe
from sparktopics.model.zone_rules import ZoneClusterRule
from sparktopics.settings import Settings
from sparktopics.stages.survey import Survey
from sparktopics.stages.zone_clustering import fit_centres

#: Groups that are all less alike than this have nothing to gain from a merge.
_UNRELATED_COSINE = 0.25
#: Among more groups than this some are always alike, and looking would take cubic time.
_MOST_UNRELATED = 100
_TOP_TOPICS, _LEAST_TOPIC_SHARE = 5, 0.05


class Clustering(NamedTuple):
    rule: ClusterRule | ZoneClusterRule
    descriptions: list[Description]

    def table(self, sizes: Integers) -> pa.Table:
        top_topics = []
        for shares in self.rule.topic_shares:
            heaviest = np.argsort(-shares, kind="stable")[:_TOP_TOPICS]
            top_topics.append(heaviest[shares[heaviest] >= np.clip(shares.max(), 1e-9, _LEAST_TOPIC_SHARE)])
        return pa.table(
            {
                "cluster": pa.array(range(len(self.rule)), pa.int32()),
                "label": [description.label for description in self.descriptions],
                "size": sizes,
                "top_terms": pa.array([d.top_terms for d in self.descriptions], pa.list_(pa.string())),
                "top_topics": pa.array(top_topics, pa.list_(pa.int32())),
            }
        )


def check_cluster_count(settings: Settings, documents: int) -> None:
    if settings.clusters != "auto" and settings.clusters > documents:
        raise SettingsError(f"clusters is {settings.clusters}, but only {documents:,} documents have usable text.")


def fit_clusters(survey: Survey, is_stray: NDArray[np.bool_], settings: Settings) -> Clustering:
    """Strays do not shape the clusters, unless too few documents would be left."""
    check_cluster_count(settings, len(is_stray))
    can_spare = (~is_stray).sum() >= (1 if settings.clusters == "auto" else settings.clusters)
    rows = np.flatnonzero(~is_stray | (not can_spare))
    sample, points, width = survey.sample.take(rows), survey.points[rows], len(survey.vocabulary)
    count = automatic_clusters(points, sample.mixtures.firsts) if settings.clusters == "auto" else settings.clusters

    def mean_mixtures(groups: Integers) -> Floats:
        sizes = np.maximum(np.bincount(groups, minlength=count), 1)
        return (group_sums(survey.shares[rows], groups, count).toarray() / sizes[:, None]).astype(np.float32)

    rule: ClusterRule | ZoneClusterRule
    if (chosen := settings.clustering).method == "zones":
        centres, owners, groups = fit_centres(survey.gamma.above_low(sample), count, chosen, settings.seed)
        rule = ZoneClusterRule(survey.gamma, chosen.treatment, centres, owners, mean_mixtures(groups))
    else:
        groups = refine(sample.vectors, width, cluster_points(points, count, settings.seed), count, rounds=2)
        groups = largest_first(groups, count)
        rule = ClusterRule(centroids_of(group_sums(sample.vectors.matrix(width), groups, count)), mean_mixtures(groups))
    return Clustering(rule, describe(group_sums(sample.documents.bags.matrix(width), groups, count), survey.vocabulary))


def automatic_clusters(points: Floats, top_topics: NDArray[np.int32]) -> int:
    """Merge the documents' groups by top topic, up to the elbow of the cost, or until none are alike."""
    used, groups = np.unique(top_topics, return_inverse=True)
    sums = group_sums(points, groups, len(used))
    steps = list(merges(sums @ sums.T))
    elbow, count, labels = np.mean([loss for _, loss in steps] or [0]), len(used), np.arange(len(used))
    for merged, loss in steps[:-1]:
        if loss > elbow or (count <= _MOST_UNRELATED and _are_unrelated(group_sums(sums, labels, count))):
            break
        labels, count = merged, count - 1
    return count


def _are_unrelated(sums: Floats) -> bool:
    directions = unit_rows(sums)
    return bool(np.triu(directions @ directions.T, 1).max() < _UNRELATED_COSINE)
