"""Which cluster a document is in."""

from dataclasses import dataclass

import numpy as np

from sparktopics.kernels.csr import CSR, Floats, Integers, matmul
from sparktopics.topics.inference import InferredBatch


@dataclass(frozen=True, eq=False)
class ClusterRule:
    """The cluster whose weights score the tf-idf vector highest. If none has any of its terms, the topics decide."""

    weights: CSR  # W x C
    topic_shares: Floats  # C x K: each cluster's mean mixture

    def __len__(self) -> int:
        return len(self.topic_shares)

    def assign(self, inferred: InferredBatch) -> Integers:
        scores = matmul(inferred.vectors, self.weights, len(self))
        clusters = scores.argmax(1)
        if len(unmatched := np.flatnonzero(inferred.is_ok & (scores.max(1) == 0))):
            clusters[unmatched] = self.topic_shares[:, inferred.mixtures.first_indices[unmatched]].argmax(0)
        return clusters
