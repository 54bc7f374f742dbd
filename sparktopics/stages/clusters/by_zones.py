"""The clusters of Liu, Wang, Feng, Zhang and Fang: Euclidean k-means on gamma, without the low zone.

*Mutual action* may then correct them. Each topic is given to the cluster in which the greatest proportion of
documents holds it, and each document moves to the cluster that owns most of the topics that it holds, in turn until
none moves. M is the number of topics above the low zone.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Floats, Integers
from sparktopics.stages.zones.gamma import Gamma
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.kmeans import euclidean_kmeans, nearest_by_distance
from sparktopics.topics.matrices import group_sums

if TYPE_CHECKING:  # loading a model does without the settings, which are slow to import
    from sparktopics.config.settings import ClusteringSettings


@dataclass(frozen=True)
class ZoneClusterConstants:
    """The effort of this method."""

    #: The most random starts of k-means. More depend less on the seed, and take longer.
    max_starts: int = 10
    #: Starts are added only while one round of all of them takes fewer distances than this.
    max_distances: int = 10**7
    #: The cap on mutual action. More let it finish, but every round is stored, and replayed for each document.
    max_rounds: int = 30


ZONE_CLUSTERS = ZoneClusterConstants()

#: The owner of a topic that no document holds.
NO_OWNER = -1


@dataclass(frozen=True, eq=False)
class ZoneClusters:
    """C clusters, each known by its centre, with the moves that mutual action made."""

    gamma: Gamma
    treatment: str
    centres: Floats  # C x M
    owners: Integers  # rounds of mutual action x M: the cluster that owned each topic
    topic_shares: Floats  # C x K: each cluster's mean topic mixture

    def __len__(self) -> int:
        return len(self.centres)

    def assign(self, inferred: InferredBatch) -> Integers:
        """Return each document's cluster: that of the nearest centre, and then the rounds replayed for it alone."""
        gamma = self.gamma.above_low(inferred)
        clusters = nearest_by_distance(treat(gamma, self.treatment), self.centres)[0]
        holds = gamma >= 1
        for owners in self.owners:
            clusters = follow_topics(holds, owners, clusters, len(self))
        return clusters


class MutualAction(NamedTuple):
    """The course of mutual action on N documents."""

    owners: Integers  # rounds x M, for each round that moved a document
    clusters: Integers  # N: where the documents ended


def fit_centres(gamma: Floats, count: int, chosen: "ClusteringSettings", seed: int) -> tuple[Floats, MutualAction]:
    """Cluster `gamma` (N x M). Returns `count` centres, the largest cluster's first, and any mutual action."""
    points = treat(gamma, chosen.treatment)
    rng = np.random.default_rng(seed)
    starts = int(np.clip(ZONE_CLUSTERS.max_distances // (len(points) * count), 1, ZONE_CLUSTERS.max_starts))
    runs = (euclidean_kmeans(points, rng.choice(len(points), count, replace=False)) for _ in range(starts))
    centres = min(runs, key=lambda each: nearest_by_distance(points, each)[1].sum())

    sizes = np.bincount(nearest_by_distance(points, centres)[0], minlength=count)
    centres = centres[np.argsort(-sizes, kind="stable")]
    rounds = ZONE_CLUSTERS.max_rounds if chosen.mutual_action else 0
    return centres, mutual_action(gamma >= 1, nearest_by_distance(points, centres)[0], count, rounds)


def treat(gamma: Floats, treatment: str) -> Floats:
    """Rescale gamma by the setting `clustering.treatment`, so that long documents do not rule the distances."""
    if treatment == "row-range":
        lowest = gamma.min(1, keepdims=True)
        return (gamma - lowest) / np.maximum(gamma.max(1, keepdims=True) - lowest, 1e-30)
    if treatment == "binary":
        return (gamma >= 1).astype(np.float32)
    return np.minimum(gamma, 1) if treatment == "cap" else gamma


def mutual_action(
    holds: NDArray[np.bool_], clusters: Integers, count: int, max_rounds: int = ZONE_CLUSTERS.max_rounds
) -> MutualAction:
    """Let `count` clusters and the topics correct each other, from the documents' `clusters` and `holds` (N x M)."""
    history: list[Integers] = []
    topics = np.arange(holds.shape[1])
    owners = np.full(len(topics), NO_OWNER)
    for _ in range(max_rounds):
        sizes = np.maximum(np.bincount(clusters, minlength=count), 1)
        proportions = group_sums(holds.astype(np.float32), clusters, count) / sizes[:, None]
        keeps_owner = (owners != NO_OWNER) & (proportions[owners, topics] == proportions.max(0))
        owners = np.select([~holds.any(0), keeps_owner], [NO_OWNER, owners], proportions.argmax(0))
        moved = follow_topics(holds, owners, clusters, count)
        if (moved == clusters).all():
            break
        history.append(owners)
        clusters = moved
    return MutualAction(np.array(history, np.int64).reshape(-1, len(topics)), clusters)


def follow_topics(holds: NDArray[np.bool_], owners: Integers, clusters: Integers, count: int) -> Integers:
    """Return the cluster that owns most of the topics that each document holds. A tie keeps its present one."""
    documents, topics = np.nonzero(holds & (owners != NO_OWNER))
    votes = np.bincount(documents * count + owners[topics], minlength=len(holds) * count).reshape(-1, count)
    return np.where(votes[np.arange(len(votes)), clusters] == votes.max(1), clusters, votes.argmax(1))
