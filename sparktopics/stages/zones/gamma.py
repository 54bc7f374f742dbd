"""The stray rule and the clusters of Liu, Wang, Feng, Zhang and Fang, which read a document's gamma by zones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Floats, Integers
from sparktopics.stages.strays.score import Judgement
from sparktopics.stages.zones.cuts import Zones
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.kmeans import closest

#: The owner of a topic that no document holds.
NO_OWNER = -1


@dataclass(frozen=True, eq=False)
class Gamma:
    """gamma[d, k] is alpha[k] plus the document's expected tokens in topic k. From 1 on, it *holds* the topic."""

    alpha: Floats
    is_low: NDArray[np.bool_]

    @staticmethod
    def by(zones: Zones, alpha: Floats) -> "Gamma":
        return Gamma(alpha, alpha < zones.low_below)

    def of(self, inferred: InferredBatch) -> Floats:
        return inferred.topic_tokens.to_dense(len(self.alpha)) + self.alpha

    def above_low(self, inferred: InferredBatch) -> Floats:
        """The columns of the middle and high zones."""
        return self.of(inferred)[:, ~self.is_low]


@dataclass(frozen=True, eq=False)
class ZoneStrayRule:
    """A stray holds topics of the low zone only. The score is the share of its tokens there."""

    gamma: Gamma

    def judge(self, inferred: InferredBatch, space: TopicCentroids) -> Judgement:
        holds, tokens, is_low = self.gamma.of(inferred) >= 1, inferred.topic_tokens, self.gamma.is_low
        low = tokens.with_data(tokens.data * is_low[tokens.indices]).row_sums() / np.maximum(tokens.row_sums(), 1e-30)
        is_stray = np.logical_and(holds[:, is_low].any(1), ~holds[:, ~is_low].any(1))
        return Judgement(low.astype(np.float32), is_stray, space.cosines(inferred))


def treat(gamma: Floats, treatment: str) -> Floats:
    if treatment == "row-range":
        lowest = gamma.min(1, keepdims=True)
        return (gamma - lowest) / np.maximum(gamma.max(1, keepdims=True) - lowest, 1e-30)
    if treatment == "binary":
        return (gamma >= 1).astype(np.float32)
    return np.minimum(gamma, 1) if treatment == "cap" else gamma


def follow_topics(holds: NDArray[np.bool_], owners: Integers, clusters: Integers, count: int) -> Integers:
    """Each document goes to the cluster that owns most of the topics that it holds. A tie keeps its present one."""
    documents, topics = np.nonzero(holds & (owners != NO_OWNER))
    votes = np.bincount(documents * count + owners[topics], minlength=len(holds) * count).reshape(-1, count)
    return np.where(votes[np.arange(len(votes)), clusters] == votes.max(1), clusters, votes.argmax(1))


@dataclass(frozen=True, eq=False)
class ZoneClusterRule:
    """The nearest centre to the treated gamma; then the moves of mutual action, replayed for the one document."""

    gamma: Gamma
    treatment: str
    centres: Floats  # C x the topics above the low zone
    owners: Integers  # rounds of mutual action x those topics
    topic_shares: Floats  # C x K: each cluster's mean mixture

    def __len__(self) -> int:
        return len(self.centres)

    def assign(self, inferred: InferredBatch) -> Integers:
        gamma = self.gamma.above_low(inferred)
        clusters, holds = closest(treat(gamma, self.treatment), self.centres)[0], gamma >= 1
        for owners in self.owners:
            clusters = follow_topics(holds, owners, clusters, len(self))
        return clusters
