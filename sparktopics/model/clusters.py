"""Which cluster a document is in."""

from dataclasses import dataclass

import numpy as np

from sparktopics.kernels.sparse import Floats, Integers, Rows, product
from sparktopics.model.space import Reading


@dataclass(frozen=True, eq=False)
class ClusterRule:
    """The nearest centroid in tf-idf space; the topics decide for a document that shares no term with any."""

    centroids: Rows  # W x C, of unit length
    topic_shares: Floats  # C x K: each cluster's mean mixture

    def __len__(self) -> int:
        return len(self.topic_shares)

    def assign(self, reading: Reading) -> Integers:
        cosines = product(reading.vectors, self.centroids, len(self))
        clusters = cosines.argmax(1)
        if len(unmatched := np.flatnonzero(reading.is_ok & (cosines.max(1) == 0))):
            clusters[unmatched] = self.topic_shares[:, reading.mixtures.firsts[unmatched]].argmax(0)
        return clusters
