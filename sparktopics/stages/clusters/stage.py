"""Clusters of documents."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.config.settings import Settings
from sparktopics.errors import SettingsError
from sparktopics.incremental.alignment import PreviousModel
from sparktopics.kernels.csr import Floats, Integers
from sparktopics.stages.clusters.by_terms import ClusterRule
from sparktopics.stages.clusters.by_zones import fit_centres
from sparktopics.stages.clusters.warm_start import inherited_groups
from sparktopics.stages.shared.coarse_clusters import automatic_clusters, by_terms, coarse_clusters
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.stages.zones.gamma import ZoneClusterRule
from sparktopics.topics.ids import Ids
from sparktopics.topics.kmeans import group_sums, renumber_by_size
from sparktopics.topics.labels import Description, describe

_TOP_TOPICS, _LEAST_TOPIC_SHARE = 5, 0.05
#: A document lends a term at most this many uses, so that no single one names its cluster.
_MOST_USES = 5


class Clustering(NamedTuple):
    rule: ClusterRule | ZoneClusterRule
    descriptions: list[Description]

    def table(self, ids: Ids) -> pa.Table:
        top_topics = []
        for shares in self.rule.topic_shares:
            heaviest = np.argsort(-shares, kind="stable")[:_TOP_TOPICS]
            top_topics.append(ids.nodes[heaviest[shares[heaviest] >= np.clip(shares.max(), 1e-9, _LEAST_TOPIC_SHARE)]])
        return pa.table(
            {
                "cluster": ids.clusters,
                "label": [description.label for description in self.descriptions],
                "top_terms": pa.array([d.top_terms for d in self.descriptions], pa.list_(pa.string())),
                "top_topics": pa.array(top_topics, pa.list_(pa.int32())),
            }
        )


def check_cluster_count(settings: Settings, documents: int) -> None:
    if settings.clusters != "auto" and settings.clusters > documents:
        raise SettingsError(f"clusters is {settings.clusters}, but only {documents:,} documents have usable text.")


def fit_clusters(
    survey: FittingSample, is_stray: NDArray[np.bool_], settings: Settings, previous: PreviousModel | None = None
) -> Clustering:
    """Strays do not shape the clusters, unless too few documents would be left."""
    check_cluster_count(settings, len(is_stray))
    can_spare = (~is_stray).sum() >= (1 if settings.clusters == "auto" else settings.clusters)
    rows = np.flatnonzero(~is_stray | (not can_spare))
    sample, width = survey.inferred.take(rows), len(survey.vocabulary)
    given = None if settings.clusters == "auto" else settings.clusters
    inherited = inherited_groups(survey, rows, previous, given) if previous else None
    if inherited is not None:
        count = int(inherited.max()) + 1
    else:
        count = given or min(
            len(previous.model.clusters) if previous else automatic_clusters(survey, settings.seed), len(rows)
        )

    def mean_mixtures(groups: Integers) -> Floats:
        sizes = np.maximum(np.bincount(groups, minlength=count), 1)
        return (group_sums(survey.shares[rows], groups, count).toarray() / sizes[:, None]).astype(np.float32)

    rule: ClusterRule | ZoneClusterRule
    if (chosen := settings.clustering).method == "zones":
        centres, owners, groups = fit_centres(survey.gamma.above_low(sample), count, chosen, settings.seed)
        rule = ZoneClusterRule(survey.gamma, chosen.treatment, centres, owners, mean_mixtures(groups))
    else:
        found, weights = (
            coarse_clusters(survey, rows, count, settings.seed)
            if inherited is None
            else by_terms(survey, rows, inherited, count)
        )
        groups, renumbered = renumber_by_size(found, count), np.zeros(count, np.int32)
        renumbered[found] = groups
        rule = ClusterRule(weights._replace(indices=renumbered[weights.indices]), mean_mixtures(groups))
    bags = sample.documents.bags
    counts = group_sums(bags.with_data(bags.data.clip(max=_MOST_USES)).to_scipy(width), groups, count)
    return Clustering(rule, describe(counts, survey.vocabulary))
