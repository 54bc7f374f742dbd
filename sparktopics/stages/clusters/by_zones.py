"""Fitting the clusters of Liu, Wang, Feng, Zhang and Fang."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.config.settings import ClusteringSettings
from sparktopics.kernels.csr import Floats, Integers
from sparktopics.stages.zones.gamma import NO_OWNER, follow_topics, treat
from sparktopics.topics.kmeans import closest, group_sums, k_means

_STARTS, _MOST_ROUNDS = 10, 30
#: Random starts are repeated only while the distances that one round of all of them takes are fewer than this.
_MOST_DISTANCES = 10**7


def fit_centres(gamma: Floats, count: int, chosen: ClusteringSettings, seed: int) -> tuple[Floats, Integers, Integers]:
    """The centres, each round's owners of the topics, and the documents' clusters after those rounds."""
    points, rng = treat(gamma, chosen.treatment), np.random.default_rng(seed)
    starts = int(np.clip(_MOST_DISTANCES // (len(points) * count), 1, _STARTS))
    runs = (k_means(points, rng.choice(len(points), count, replace=False)) for _ in range(starts))
    centres = min(runs, key=lambda c: closest(points, c)[1].sum())
    centres = centres[np.argsort(-np.bincount(closest(points, centres)[0], minlength=count), kind="stable")]
    clusters = closest(points, centres)[0]
    return centres, *mutual_action(gamma >= 1, clusters, count, _MOST_ROUNDS if chosen.mutual_action else 0)


def mutual_action(
    holds: NDArray[np.bool_], clusters: Integers, count: int, most_rounds: int = _MOST_ROUNDS
) -> tuple[Integers, Integers]:
    """Topics go to the cluster that holds them in the greatest proportion, and documents follow, until none moves.

    Returns the topics' owners in each round that moved a document, and the documents' last clusters.
    """
    history: list[Integers] = []
    owners, topics = np.full(holds.shape[1], NO_OWNER), np.arange(holds.shape[1])
    for _ in range(most_rounds):
        sizes = np.maximum(np.bincount(clusters, minlength=count), 1)
        proportions = group_sums(holds.astype(np.float32), clusters, count) / sizes[:, None]
        is_tied = (owners != NO_OWNER) & (proportions[owners, topics] == proportions.max(0))
        owners = np.select([~holds.any(0), is_tied], [NO_OWNER, owners], proportions.argmax(0))
        moved = follow_topics(holds, owners, clusters, count)
        if (moved == clusters).all():
            break
        history.append(owners)
        clusters = moved
    return np.array(history, np.int64).reshape(-1, len(topics)), clusters
