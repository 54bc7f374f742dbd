"""Topics as centroids in tf-idf space, where a document can be compared with a topic by cosine."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, matmul
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.matrices import gram_matrix

#: Added to a centroid's squared length, so that rounding noise does not pass for a cosine when little is left of the
#: centroid. A higher value damps the true cosines of small topics too.
_SQUARED_LENGTH_PADDING = np.float32(0.01)


@dataclass(frozen=True, eq=False)
class TopicCentroids:
    """Each topic's centroid: the sum of its documents' tf-idf vectors, each weighted by the topic's share of it.

    Attributes:
        sums: W x K: the centroids, not normalised.
        size: K.
    """

    sums: CSR
    size: int

    @cached_property
    def squared_lengths(self) -> Floats:
        """K: the squared length of each centroid."""
        return np.bincount(self.sums.indices, self.sums.data**2, self.size).astype(np.float32)

    @property
    def gram(self) -> NDArray[np.float64]:
        """K x K: the cosines between the centroids."""
        lengths = np.sqrt(np.maximum(self.squared_lengths, 1e-30))
        return gram_matrix(self.sums.to_scipy(self.size)) / np.outer(lengths, lengths)

    def cosines(self, inferred: InferredBatch, is_member: NDArray[np.bool_] | bool = False) -> Floats:
        """Compute the cosine of each document with each centroid.

        Args:
            inferred: The D documents.
            is_member: For each document, or for all, whether it helped to make the centroids. A member's own part is
                taken out of them first, so that it scores as a new document would.

        Returns:
            D x K, from 0 to 1.
        """
        vectors = inferred.vectors
        dots = matmul(vectors, self.sums, self.size)
        squares = np.tile(self.squared_lengths, (len(dots), 1))
        if np.any(is_member):
            memberships = inferred.memberships
            shares = memberships.where(np.broadcast_to(is_member, len(dots))[memberships.row_ids])
            cells = (shares.row_ids, shares.indices)
            own_squares = vectors.with_data(vectors.data**2).row_sums()[shares.row_ids]
            # For a centroid c and a member v with the share s:
            # |c - s v|^2 = |c|^2 + s (s |v|^2 - 2 v.c), and v.(c - s v) = v.c - s |v|^2.
            squares[cells] += shares.data * (shares.data * own_squares - 2 * dots[cells])
            dots[cells] -= shares.data * own_squares
        return dots.clip(0) / np.sqrt(squares.clip(0) + _SQUARED_LENGTH_PADDING)
