"""Which cluster a document is in."""

from dataclasses import dataclass

import numpy as np

from sparktopics.kernels.sparse import Floats, Integers, Rows, product
from sparktopics.model.space import Reading


@dataclass(frozen=True, eq=False)
class ClusterRule:
    """The cluster whose weights score the tf-idf vector highest. If none has any of its terms, the topics decide."""

    weights: Rows  # W x C
    topic_shares: Floats  # C x K: each cluster's mean mixture

    def __len__(self) -> int:
        return len(self.topic_shares)

    def assign(self, reading: Reading) -> Integers:
        scores = product(reading.vectors, self.weights, len(self))
        clusters = scores.argmax(1)
        if len(unmatched := np.flatnonzero(reading.is_ok & (scores.max(1) == 0))):
            clusters[unmatched] = self.topic_shares[:, reading.mixtures.firsts[unmatched]].argmax(0)
        return clusters
