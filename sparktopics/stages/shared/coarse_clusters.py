"""Dividing the fitting sample into a few broad groups, as the clusters and the top of the tree both do.

The groups are found by k-means on the sample's smoothed points. A linear classifier over terms is then fitted to
them, so that a later document is assigned from its own text, with no neighbours to look up.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.kmeans import (
    cluster_points,
    fill_empty_clusters,
    mean_cosine,
    nearest_by_cosine,
    spherical_kmeans,
)
from sparktopics.topics.matrices import group_sums, normalise_rows


@dataclass(frozen=True)
class CoarseClusterConstants:
    """The effort of k-means. In each, more gives groups that depend less on the seed, and takes longer."""

    #: The most random starts.
    max_starts: int = 16
    #: Starts are added only while one round of all of them takes fewer cosines than this.
    max_cosines: int = 4_000_000
    #: The starts see so many points, or so many for each group if that is more.
    start_points: int = 10_000
    start_points_per_group: int = 20
    #: Rounds of k-means in finding the starts' consensus, and then in extending it to all points.
    consensus_rounds: int = 4
    final_rounds: int = 3


COARSE_CLUSTERS = CoarseClusterConstants()


class TermClassifier(NamedTuple):
    """C groups of documents, and the weights that tell a document's group from its tf-idf vector."""

    groups: Integers  # of each document that it was fitted to; none is empty
    weights: CSR  # W x C: the group with the highest dot product wins


def coarse_clusters(sample: FittingSample, rows: Integers, count: int, seed: int) -> TermClassifier:
    """Divide the sample's documents `rows` into `count` groups."""
    effort = COARSE_CLUSTERS
    points = sample.smoothed_points[rows]
    head = points[: max(effort.start_points, effort.start_points_per_group * count)]
    starts = int(np.clip(effort.max_cosines // (len(head) * count), 1, effort.max_starts))
    runs = [cluster_points(head, count, seed * effort.max_starts + start) for start in range(starts)]
    groups = _consensus(runs, count)
    if len(head) < len(points):
        groups = spherical_kmeans(points, group_sums(head, groups, count), effort.final_rounds)
    return fit_term_classifier(sample, rows, groups, count)


def fit_term_classifier(sample: FittingSample, rows: Integers, groups: Integers, count: int) -> TermClassifier:
    """Fit naive Bayes to the `groups` of the sample's `rows`, and assign those documents again by it.

    weight[w, c] = ln(1 + observed / expected), of the term's summed tf-idf in the group. That mixes each group half
    and half with the corpus, so a term that a group lacks has no weight and the matrix stays sparse.
    """
    vectors = sample.inferred.vectors.take(rows)
    sums = CSR.from_scipy(group_sums(vectors.to_scipy(len(sample.vocabulary)), groups, count).T)
    group_shares = np.bincount(sums.indices, sums.data) / sums.data.sum()
    expected = sums.row_sums()[sums.row_ids] * group_shares[sums.indices]
    weights = sums.with_data(np.log1p(sums.data / expected))
    return TermClassifier(fill_empty_clusters(*nearest_by_cosine(vectors, weights, count), count), weights)


def _consensus(runs: list[Integers], count: int) -> Integers:
    """The division that most runs agree with. The best-fitting run would change with the seed where two nearly tie."""
    if len(runs) == 1:
        return runs[0]
    votes = normalise_rows(np.hstack([groups[:, None] == np.arange(count) for groups in runs]).astype(np.float32))
    settled = (
        spherical_kmeans(votes, group_sums(votes, groups, count), COARSE_CLUSTERS.consensus_rounds) for groups in runs
    )
    return max(settled, key=lambda groups: mean_cosine(votes, groups))
