"""k-means and greedy merging, which the start, the clusters and the hierarchy share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sparktopics.kernels.csr import CSR, Integers, matmul

#: A centroid's entries below this share of its length hardly move a cosine, and cost most of the time.
LEAST_ENTRY = 0.01
_MOST_ROUNDS = 50


def group_sums(points: Any, groups: NDArray[Any], count: int) -> Any:
    """The sum of each group's rows of `points`, which is sparse or dense."""
    members = (groups.astype(np.int32), np.arange(len(groups), dtype=np.int32))
    return sparse.csr_array((np.ones(len(groups), np.float32), members), (count, len(groups))) @ points


def sparse_centroids(sums: Any) -> CSR:
    """From sparse sums (groups x W) to their directions (W x groups), less the smallest entries."""
    rows = CSR.from_scipy(sums)
    unit = rows.scale_rows(1 / np.sqrt(np.maximum(rows.with_data(rows.data**2).row_sums(), 1e-30)))
    return CSR.from_scipy(unit.where(unit.data >= LEAST_ENTRY).to_scipy(sums.shape[1]).T)


def gram_matrix(columns: Any) -> NDArray[np.float64]:
    """columns.T @ columns, dense, for a sparse matrix some of whose rows are nearly full, as frequent terms' are."""
    columns = columns.tocsr()
    is_full = np.diff(columns.indptr) > columns.shape[1] / 16
    rest, full = columns[~is_full], columns[is_full]
    gram = (rest.T @ rest).toarray().astype(np.float64)
    for first in range(0, full.shape[0], 4096):
        rows = full[first : first + 4096].toarray().astype(np.float64)
        gram += rows.T @ rows
    return gram


def nearest(vectors: CSR, centroids: CSR, count: int) -> tuple[Integers, NDArray[np.float32]]:
    """Each vector's nearest centroid, and the cosine to it."""
    groups, cosines = np.empty(vectors.n_rows, np.int64), np.empty(vectors.n_rows, np.float32)
    for first in range(0, vectors.n_rows, 1024):
        scores = matmul(vectors.slice_rows(first, first + 1024), centroids, count)
        groups[first : first + 1024], cosines[first : first + 1024] = scores.argmax(1), scores.max(1)
    return groups, cosines


def fill_empty_clusters(groups: Integers, fit: NDArray[Any], count: int) -> Integers:
    """Give each empty group the worst-fitting point that its own group can spare."""
    sizes, groups = np.bincount(groups, minlength=count), groups.copy()
    if empty := list(np.flatnonzero(sizes == 0)):
        for point in np.argsort(fit, kind="stable"):
            if sizes[groups[point]] > 1:
                sizes[groups[point]] -= 1
                groups[point] = empty.pop()
                if not empty:
                    break
    return groups


def renumber_by_size(groups: Integers, count: int, weights: NDArray[Any] | None = None) -> Integers:
    """The same groups, numbered by falling size."""
    return np.argsort(np.argsort(-np.bincount(groups, weights, count), kind="stable"))[groups]


def refine(vectors: CSR, width: int, groups: Integers, count: int, rounds: int) -> Integers:
    """Rounds of spherical k-means on sparse vectors."""
    points = vectors.to_scipy(width)
    for _ in range(rounds):
        groups = fill_empty_clusters(
            *nearest(vectors, sparse_centroids(group_sums(points, groups, count)), count), count
        )
    return groups


def cluster_points(points: NDArray[np.float32], count: int, seed: int) -> Integers:
    """Spherical k-means on dense unit vectors, of which there are at least `count`."""
    surplus = surplus_for(count, len(points), least=30)
    groups = settle(points, points[np.random.default_rng(seed).choice(len(points), surplus, replace=False)], rounds=4)
    sums = group_sums(points, groups, surplus)
    return settle(points, group_sums(points, merge_to(sums @ sums.T, count)[groups], count), rounds=15)


def settle(points: NDArray[np.float32], sums: NDArray[np.float32], rounds: int) -> Integers:
    """Rounds of spherical k-means on dense vectors, from the directions of `sums`."""
    for _ in range(rounds):
        scores = points @ normalise_rows(sums).T
        groups = scores.argmax(1)
        groups = fill_empty_clusters(groups, scores[np.arange(len(groups)), groups], len(sums))
        former, sums = sums, group_sums(points, groups, len(sums))
        if (former == sums).all():
            break
    return groups


def mean_cosine(points: NDArray[np.float32], groups: Integers) -> float:
    """The mean cosine of unit vectors to their group's centroid."""
    return float(np.linalg.norm(group_sums(points, groups, groups.max() + 1), axis=1).sum() / len(points))


def closest(points: NDArray[Any], centres: NDArray[Any]) -> tuple[Integers, NDArray[np.float64]]:
    """Each point's nearest centre, and the squared Euclidean distance to it."""
    points, centres = points.astype(np.float64), centres.astype(np.float64)
    distances = (centres**2).sum(1) - 2 * points @ centres.T
    return distances.argmin(1), distances.min(1) + (points**2).sum(1)


def k_means(points: NDArray[np.float32], firsts: Integers) -> NDArray[np.float32]:
    """The centres that Euclidean k-means finds from the points `firsts`."""
    centres, count = points[firsts], len(firsts)
    for _ in range(_MOST_ROUNDS):
        groups, distances = closest(points, centres)
        groups = fill_empty_clusters(groups, -distances, count)
        former, centres = centres, (group_sums(points, groups, count) / np.bincount(groups)[:, None]).astype(np.float32)
        if (former == centres).all():
            break
    return centres


def surplus_for(count: int, points: int, least: int = 0) -> int:
    """How many clusters to start with.

    Random seeds miss small themes and double large ones, and k-means cannot repair that. So it makes a surplus of
    clusters, and the closest are merged.
    """
    return min(max(count, min(3 * count, 3000), least), points)


def normalise_rows(points: NDArray[Any]) -> NDArray[np.float32]:
    return (points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-30)).astype(np.float32)


def merges(gram: NDArray[Any], families: Integers | None = None) -> Iterator[tuple[Integers, float]]:
    """Merge groups two at a time, each time the pair whose members lose least cosine to their centroid.

    `gram` holds the dot products of the groups' sums. Yields the groups' labels, from 0, and the loss after each merge.
    Given `families`, only groups of one family are merged.
    """
    gram, size = np.array(gram, np.float64), len(gram)
    labels, is_gone = np.arange(size), np.zeros(size, np.bool_)
    squares = np.maximum(gram.diagonal(), 0)
    family = np.zeros(size, np.int64) if families is None else families

    def losses(group: int) -> NDArray[np.float64]:
        together = np.sqrt(np.maximum(squares[group] + squares + 2 * gram[group], 0))
        lost = np.sqrt(squares[group]) + np.sqrt(squares) - together
        lost[is_gone | (family != family[group])] = lost[group] = np.inf
        return lost

    # For a group whose best partner has since changed, `least` is only a lower bound: it is renewed when it comes up.
    partner, least, is_stale = np.zeros(size, np.int64), np.full(size, -np.inf), np.ones(size, np.bool_)
    for _ in range(size - len(set(family))):
        while is_stale[kept := int(least.argmin())]:
            lost = losses(kept)
            partner[kept], least[kept], is_stale[kept] = lost.argmin(), lost.min(), False
        gone, loss = partner[kept], float(least[kept])
        gram[kept] += gram[gone]
        gram[:, kept] += gram[:, gone]
        squares[kept] = max(gram[kept, kept], 0)
        is_gone[gone], least[gone], least[kept] = True, np.inf, -np.inf
        labels[labels == gone] = kept
        is_stale |= (partner == kept) | (partner == gone)
        yield (np.cumsum(~is_gone) - 1)[labels], loss


def merge_to(gram: NDArray[Any], count: int, families: Integers | None = None) -> Integers:
    """The label of each group once they are merged into `count`."""
    labels, steps = np.arange(len(gram)), merges(gram, families)
    for _ in range(len(gram) - count):
        labels, _ = next(steps)
    return labels
