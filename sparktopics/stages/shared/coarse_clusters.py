"""Dividing the sample into broad fields, which the clusters and the top of the tree both are."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.kmeans import (
    cluster_points,
    fill_empty_clusters,
    group_sums,
    mean_cosine,
    merges,
    nearest,
    normalise_rows,
    settle,
)

_STARTS, _MOST_POINTS = 16, 10_000
#: Starts are repeated only while one round of all of them takes fewer cosines than this.
_MOST_COSINES = 4_000_000
_MOST_AUTOMATIC = 100
#: How much compactness counts beside the links between neighbours, in choosing the number of clusters.
_COMPACTNESS = 0.15


def coarse_clusters(survey: FittingSample, rows: Integers, count: int, seed: int) -> tuple[Integers, CSR]:
    """The group of each of the sample's `rows`, and the terms' weights (W x count) that tell a document's group."""
    points = survey.smoothed_points[rows]
    head = points[: max(_MOST_POINTS, 20 * count)]
    starts = int(np.clip(_MOST_COSINES // (len(head) * count), 1, _STARTS))
    groups = _consensus([cluster_points(head, count, seed * _STARTS + start) for start in range(starts)], count)
    if len(head) < len(points):
        groups = settle(points, group_sums(head, groups, count), rounds=3)
    return by_terms(survey, rows, groups, count)


def by_terms(survey: FittingSample, rows: Integers, groups: Integers, count: int) -> tuple[Integers, CSR]:
    """Naive Bayes, with each group's terms mixed half and half with the corpus's: one that it lacks has no weight."""
    vectors = survey.inferred.vectors.take(rows)
    sums = CSR.from_scipy(group_sums(vectors.to_scipy(len(survey.vocabulary)), groups, count).T)
    expected = sums.row_sums()[sums.row_ids] * (np.bincount(sums.indices, sums.data) / sums.data.sum())[sums.indices]
    weights = sums.with_data(np.log1p(sums.data / expected))
    return fill_empty_clusters(*nearest(vectors, weights, count), count), weights


def _consensus(runs: list[Integers], count: int) -> Integers:
    """The division that most runs agree with. The best-fitting one changes with the seed where two nearly tie."""
    if len(runs) == 1:
        return runs[0]
    votes = normalise_rows(np.hstack([groups[:, None] == np.arange(count) for groups in runs]).astype(np.float32))
    settled = (settle(votes, group_sums(votes, groups, count), rounds=4) for groups in runs)
    return max(settled, key=lambda groups: mean_cosine(votes, groups))


def automatic_clusters(survey: FittingSample, seed: int) -> int:
    """The number whose clusters best keep neighbours together (modularity), and are compact (Calinski and Harabasz).

    It is sought among the reference documents, by merging many small clusters. A larger corpus is divided more finely.
    """
    rows = survey.neighbourhood[1]
    points, links = survey.smoothed_points[rows], survey.links[rows].tocoo()
    most = min(len(np.unique(survey.shares.indices)), _MOST_AUTOMATIC, len(rows) // 2)
    if most < 2:
        return 1
    resolution = np.clip((survey.vocabulary.documents / 13_000) ** 0.8, 0.25, 3)

    def merit(groups: Integers) -> float:
        shares, between = np.bincount(groups) / len(groups), mean_cosine(points, groups) ** 2
        inside = links.data @ (groups[links.row] == groups[links.col]) / len(groups)
        compactness = np.log((between + 1e-9) / (len(shares) - 1) / (1.02 - between))
        return float(inside - resolution * shares @ shares + _COMPACTNESS * compactness)

    finest = cluster_points(points, most, seed)
    sums: Floats = group_sums(points, finest, most)
    ways: list[NDArray[np.int64]] = [np.arange(most), *(labels for labels, _ in merges(sums @ sums.T))]
    counts = sorted({*range(2, min(most, 16) + 1), *np.geomspace(min(most, 16), most, 10).round().astype(int).tolist()})
    return max(counts, key=lambda n: merit(settle(points, group_sums(sums, ways[most - n], n), rounds=6)))
