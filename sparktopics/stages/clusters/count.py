"""Choosing the number of clusters.

The reference documents are divided into many small clusters, which are merged two at a time. The number wins whose
clusters best keep neighbours together (modularity) and are compact (Calinski and Harabasz).
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sparktopics.errors import SettingsError
from sparktopics.kernels.csr import Floats, Integers
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.agglomerative import merges
from sparktopics.topics.kmeans import cluster_points, mean_cosine, spherical_kmeans
from sparktopics.topics.matrices import group_sums

if TYPE_CHECKING:  # loading a model does without the settings, which are slow to import
    from sparktopics.config.settings import Settings


@dataclass(frozen=True)
class ClusterCountConstants:
    """How the candidates for the number of clusters are chosen and judged."""

    #: The most clusters. More could suit a large corpus, but take longer to try, and to read.
    max_clusters: int = 100
    #: Every number up to the first is tried, and beyond it so many on a log scale. More are finer, and slower.
    all_tried_up_to: int = 16
    larger_tried: int = 10
    #: Rounds of k-means on each candidate. More judge it more fairly, and take longer.
    rounds: int = 6
    #: Modularity's resolution is (documents / `resolution_documents`) ** `resolution_power`, within
    #: `resolution_range`. A higher resolution gives more clusters, so a larger corpus is divided more finely.
    resolution_documents: int = 13_000
    resolution_power: float = 0.8
    resolution_range: tuple[float, float] = (0.25, 3)
    #: What compactness counts beside modularity. Higher favours few round clusters over many loose ones.
    compactness_weight: float = 0.15
    #: The total variance, a little above 1. Nearer to 1, clusters of identical documents outweigh all else.
    total_variance: float = 1.02


CLUSTER_COUNT = ClusterCountConstants()


def check_cluster_count(settings: "Settings", documents: int) -> None:
    """Raise SettingsError if more clusters are asked for than there are `documents` with usable text."""
    if settings.clusters != "auto" and settings.clusters > documents:
        raise SettingsError(f"clusters is {settings.clusters}, but only {documents:,} documents have usable text.")


def automatic_clusters(sample: FittingSample, seed: int) -> int:
    """Return the number of clusters that suits the sample best."""
    tuning = CLUSTER_COUNT
    rows = sample.neighbourhood.rows
    points, graph = sample.smoothed_points[rows], sample.neighbour_graph[rows].tocoo()
    used_topics = len(np.unique(sample.mixtures.indices))
    most = min(used_topics, tuning.max_clusters, len(rows) // 2)
    if most < 2:
        return 1

    relative_size = sample.vocabulary.documents / tuning.resolution_documents
    resolution = np.clip(relative_size**tuning.resolution_power, *tuning.resolution_range)
    sums: Floats = group_sums(points, cluster_points(points, most, seed), most)
    after_merges: list[Integers] = [np.arange(most), *(labels for labels, _ in merges(sums @ sums.T))]

    def merit(count: int) -> float:
        groups = spherical_kmeans(points, group_sums(sums, after_merges[most - count], count), tuning.rounds)
        shares = np.bincount(groups) / len(groups)
        links_inside = graph.data @ (groups[graph.row] == groups[graph.col]) / len(groups)
        between = mean_cosine(points, groups) ** 2
        compactness = np.log((between + 1e-9) / (len(shares) - 1) / (tuning.total_variance - between))
        return float(links_inside - resolution * shares @ shares + tuning.compactness_weight * compactness)

    small = min(most, tuning.all_tried_up_to)
    larger = np.geomspace(small, most, tuning.larger_tried).round().astype(int).tolist()
    return max(sorted({*range(2, small + 1), *larger}), key=merit)
