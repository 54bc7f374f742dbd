"""k-means clustering, for the first topics, the clusters and the hierarchy.

`lloyd` is the one loop. `spherical_kmeans`, `sparse_spherical_kmeans` and `euclidean_kmeans` each give it their own
steps, and run from a start that the caller has. `cluster_points` and `cluster_vectors` start from nothing. Spherical
k-means compares by cosine, so a centroid is the direction of its cluster's sum.

Here *points* are the rows of a dense N x M array, *vectors* are sparse N x W rows over the terms, and *groups* are
each row's cluster, numbered from 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers, matmul
from sparktopics.topics.agglomerative import merge_to
from sparktopics.topics.matrices import gram_matrix, group_sums, normalise_rows

Centres = TypeVar("Centres")


@dataclass(frozen=True)
class KMeansConstants:
    """The tunable numbers of k-means."""

    #: A start from nothing makes this many times the clusters wanted. More find smaller themes, and take longer.
    surplus_factor: int = 3
    #: The surplus stops at this many clusters. More help a large count, but merging takes their square in memory.
    max_surplus: int = 3000
    #: Points start with at least this many clusters. More steady a small count, and take longer.
    min_dense_surplus: int = 30
    #: Rounds on points before the surplus is merged. More give purer clusters to merge, and take longer.
    dense_rounds_before_merging: int = 4
    #: The cap on rounds on points after it. More come closer to convergence, and take longer.
    dense_rounds_after_merging: int = 15
    #: Rounds on vectors, before merging and again after. More give tighter clusters, at a pass over the sample each.
    sparse_rounds: int = 2
    #: The cap on rounds of Euclidean k-means. A lower one saves time, and may stop short of convergence.
    max_euclidean_rounds: int = 50
    #: A sparse centroid drops entries under this share of its length, which hardly move a cosine and cost most of
    #: the time. Higher is quicker and less exact.
    min_centroid_entry: float = 0.01
    #: Vectors that are compared with the centroids at once. More take more memory, and fewer calls.
    vectors_per_batch: int = 1024


KMEANS = KMeansConstants()


def lloyd(
    centres: Centres,
    count: int,
    assign: Callable[[Centres], tuple[Integers, NDArray[Any]]],
    update: Callable[[Integers], Centres],
    max_rounds: int,
) -> Integers:
    """Run Lloyd's algorithm: assign each row to its nearest centre, move the centres, and repeat.

    Args:
        centres: The first centres, in whatever form `assign` takes.
        count: The number of centres.
        assign: Gives each row's nearest centre, and how well the row fits it (higher is better).
        update: Gives the centres of groups.
        max_rounds: The most assignments to make, from 1. The loop ends sooner once no row moves.

    Returns:
        The last groups. None is empty, given at least `count` rows.
    """
    groups = fill_empty_clusters(*assign(centres), count)
    for _ in range(max_rounds - 1):
        previous = groups
        groups = fill_empty_clusters(*assign(update(groups)), count)
        if np.array_equal(groups, previous):
            break
    return groups


def spherical_kmeans(points: Floats, sums: Floats, rounds: int) -> Integers:
    """Return the groups of `points` after up to `rounds` of spherical k-means, from the directions of `sums`' rows."""
    count = len(sums)

    def assign(sums: Floats) -> tuple[Integers, Floats]:
        cosines = points @ normalise_rows(sums).T
        groups = cosines.argmax(1)
        return groups, cosines[np.arange(len(groups)), groups]

    return lloyd(sums, count, assign, lambda groups: group_sums(points, groups, count), rounds)


def sparse_spherical_kmeans(vectors: CSR, width: int, sums: Any, rounds: int) -> Integers:
    """Do as `spherical_kmeans` does, for `vectors` over `width` terms and SciPy sparse `sums` (groups x W)."""
    count = sums.shape[0]
    matrix = vectors.to_scipy(width)

    def assign(sums: Any) -> tuple[Integers, Floats]:
        return nearest_by_cosine(vectors, sparse_centroids(sums), count)

    return lloyd(sums, count, assign, lambda groups: group_sums(matrix, groups, count), rounds)


def euclidean_kmeans(points: Floats, firsts: Integers) -> Floats:
    """Return the centres that Euclidean k-means finds for `points`, starting from those at the indices `firsts`."""
    count = len(firsts)

    def assign(centres: Floats) -> tuple[Integers, NDArray[np.float64]]:
        groups, squared_distances = nearest_by_distance(points, centres)
        return groups, -squared_distances

    def means(groups: Integers) -> Floats:
        return (group_sums(points, groups, count) / np.bincount(groups)[:, None]).astype(np.float32)

    return means(lloyd(points[firsts], count, assign, means, KMEANS.max_euclidean_rounds))


def cluster_points(points: Floats, count: int, seed: int) -> Integers:
    """Divide dense unit vectors into groups by spherical k-means, from a surplus of random centres.

    Args:
        points: N x M, with N at least `count`.
        count: The number of groups.
        seed: Chooses the first centres.

    Returns:
        Each point's group.
    """
    firsts = _surplus_centres(len(points), count, seed, KMEANS.min_dense_surplus)
    groups = spherical_kmeans(points, points[firsts], KMEANS.dense_rounds_before_merging)
    sums = group_sums(points, groups, len(firsts))
    groups = merge_to(sums @ sums.T, count)[groups]
    return spherical_kmeans(points, group_sums(points, groups, count), KMEANS.dense_rounds_after_merging)


def cluster_vectors(vectors: CSR, width: int, count: int, seed: int) -> Integers:
    """Divide sparse vectors into groups by spherical k-means, from a surplus of random centres.

    Args:
        vectors: N x W. A longer vector pulls harder on its centroid.
        width: W.
        count: The number of groups, if there are that many vectors.
        seed: Chooses the first centres.

    Returns:
        Each vector's group.
    """
    matrix = vectors.to_scipy(width)

    def refine(groups: Integers, count: int) -> Integers:
        return sparse_spherical_kmeans(vectors, width, group_sums(matrix, groups, count), KMEANS.sparse_rounds)

    firsts = _surplus_centres(vectors.n_rows, count, seed)
    surplus = len(firsts)
    groups = sparse_spherical_kmeans(vectors, width, matrix[firsts], rounds=1)
    if surplus > count:
        groups = refine(groups, surplus)
        groups = merge_to(gram_matrix(group_sums(matrix, groups, surplus).T), count)[groups]
    return refine(groups, min(count, surplus))


def _surplus_centres(n_rows: int, count: int, seed: int, min_surplus: int = 0) -> Integers:
    """Pick random rows as first centres, more than `count` of them.

    Random centres miss small themes and double large ones, and k-means cannot repair that. So it makes a surplus of
    clusters, and the closest are merged.
    """
    surplus = max(count, min(KMEANS.surplus_factor * count, KMEANS.max_surplus), min_surplus)
    return np.random.default_rng(seed).choice(n_rows, min(surplus, n_rows), replace=False)


def sparse_centroids(sums: Any) -> CSR:
    """Turn SciPy sparse `sums` (groups x W) into unit centroids (W x groups), less their smallest entries."""
    rows = CSR.from_scipy(sums)
    squared_lengths = rows.with_data(rows.data**2).row_sums()
    unit = rows.scale_rows(1 / np.sqrt(np.maximum(squared_lengths, 1e-30)))
    return CSR.from_scipy(unit.where(unit.data >= KMEANS.min_centroid_entry).to_scipy(sums.shape[1]).T)


def nearest_by_cosine(vectors: CSR, centroids: CSR, count: int) -> tuple[Integers, Floats]:
    """Return each vector's nearest of the `centroids` (W x `count`), and its dot product with that one."""
    groups = np.empty(vectors.n_rows, np.int64)
    cosines = np.empty(vectors.n_rows, np.float32)
    for first in range(0, vectors.n_rows, KMEANS.vectors_per_batch):
        last = first + KMEANS.vectors_per_batch
        scores = matmul(vectors.slice_rows(first, last), centroids, count)
        groups[first:last] = scores.argmax(1)
        cosines[first:last] = scores.max(1)
    return groups, cosines


def nearest_by_distance(points: NDArray[Any], centres: NDArray[Any]) -> tuple[Integers, NDArray[np.float64]]:
    """Return each point's nearest row of `centres`, and the squared Euclidean distance to it."""
    points = points.astype(np.float64)
    centres = centres.astype(np.float64)
    # |p - c|^2 = |c|^2 - 2 p.c + |p|^2, whose last term is the same for every centre.
    partial_distances = (centres**2).sum(1) - 2 * points @ centres.T
    return partial_distances.argmin(1), partial_distances.min(1) + (points**2).sum(1)


def fill_empty_clusters(groups: Integers, fit: NDArray[Any], count: int) -> Integers:
    """Give each empty group the worst-fitting row that its own group can spare.

    Args:
        groups: N: each row's group.
        fit: N: how well each row fits its group; higher is better.
        count: The number of groups.

    Returns:
        A copy of `groups` with those rows moved.
    """
    groups = groups.copy()
    sizes = np.bincount(groups, minlength=count)
    empty = list(np.flatnonzero(sizes == 0))
    if not empty:
        return groups
    for row in np.argsort(fit, kind="stable"):
        if sizes[groups[row]] > 1:
            sizes[groups[row]] -= 1
            groups[row] = empty.pop()
            if not empty:
                break
    return groups


def renumber_by_size(groups: Integers, count: int, weights: NDArray[Any] | None = None) -> Integers:
    """Renumber `count` groups from the largest down: by their rows, or by the sum of the rows' `weights`."""
    largest_first = np.argsort(-np.bincount(groups, weights, count), kind="stable")
    return np.argsort(largest_first)[groups]


def mean_cosine(points: Floats, groups: Integers) -> float:
    """Return the mean cosine of the unit vectors `points` to the centroids of their `groups`."""
    return float(np.linalg.norm(group_sums(points, groups, groups.max() + 1), axis=1).sum() / len(points))
