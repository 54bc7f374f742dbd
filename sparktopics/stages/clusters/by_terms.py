"""The standard clusters: found by `shared.coarse_clusters`, and assigned by a document's terms."""

from dataclasses import dataclass

import numpy as np

from sparktopics.kernels.csr import CSR, Floats, Integers, matmul
from sparktopics.topics.inference import InferredBatch


@dataclass(frozen=True, eq=False)
class TermClusters:
    """C clusters, each known by a weight for every term."""

    weights: CSR  # W x C
    topic_shares: Floats  # C x K: each cluster's mean topic mixture

    def __len__(self) -> int:
        return len(self.topic_shares)

    def assign(self, inferred: InferredBatch) -> Integers:
        """Return the index of the cluster whose weights score each document's tf-idf vector highest.

        If no cluster has any of its terms, it goes to the one that has most of its top topic.
        """
        scores = matmul(inferred.vectors, self.weights, len(self))
        clusters = scores.argmax(1)
        unmatched = np.flatnonzero(inferred.is_ok & (scores.max(1) == 0))
        if len(unmatched):
            clusters[unmatched] = self.topic_shares[:, inferred.mixtures.first_indices[unmatched]].argmax(0)
        return clusters
