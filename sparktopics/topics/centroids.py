"""Documents and topics side by side in tf-idf space."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, matmul
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.kmeans import gram_matrix


@dataclass(frozen=True, eq=False)
class TopicCentroids:
    """A topic's centroid is the sum of its documents' vectors, each weighted by the topic's share of it."""

    sums: CSR  # W x K
    size: int  # K

    @cached_property
    def squares(self) -> Floats:
        return np.bincount(self.sums.indices, self.sums.data**2, self.size).astype(np.float32)

    @property
    def gram(self) -> NDArray[np.float64]:
        """K x K: the cosines between the centroids."""
        lengths = np.sqrt(np.maximum(self.squares, 1e-30))
        return gram_matrix(self.sums.to_scipy(self.size)) / np.outer(lengths, lengths)

    def cosines(self, inferred: InferredBatch, is_member: NDArray[np.bool_] | bool = False) -> Floats:
        """D x K. Members helped to make the centroids, so their own part is taken out first."""
        dots = matmul(inferred.vectors, self.sums, self.size)
        squares = np.tile(self.squares, (len(dots), 1))
        if np.any(is_member):
            own, vectors = inferred.memberships, inferred.vectors
            own = own.where(np.broadcast_to(is_member, len(dots))[own.row_ids])
            cells, own_square = (own.row_ids, own.indices), vectors.with_data(vectors.data**2).row_sums()[own.row_ids]
            squares[cells] += own.data * (own.data * own_square - 2 * dots[cells])
            dots[cells] -= own.data * own_square
        # The constant keeps rounding noise from passing for a cosine when little is left of a centroid.
        return dots.clip(0) / np.sqrt(squares.clip(0) + np.float32(0.01))
