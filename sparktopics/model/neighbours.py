"""A bounded set of documents that any other is compared with."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.chance import Keys, keys_of
from sparktopics.kernels.neighbours import most_similar
from sparktopics.kernels.sparse import Floats, Rows
from sparktopics.model.space import Reading

#: Closeness is judged among this many neighbours at once: the fewest suit a small theme, the most outlast a few strays.
CIRCLES = (3, 10, 30)
_FLOOR = 0.05


class Neighbours(NamedTuple):
    places: NDArray[np.int32]  # D x the widest circle: places in the reference set, nearest first
    similarities: Floats  # the same shape; about 1 for a usual document's ten nearest

    def remoteness(self, trust: Floats | None = None) -> NDArray[np.float64]:
        """Minus the log of the mean similarity, averaged over the circles."""
        sums = np.cumsum(self.similarities * (1 if trust is None else trust[self.places]), axis=1, dtype=np.float64)
        return -np.mean([np.log(sums[:, size - 1] / size + _FLOOR) for size in CIRCLES], axis=0)

    def take(self, rows: NDArray[Any]) -> "Neighbours":
        return Neighbours(self.places[rows], self.similarities[rows])


@dataclass(frozen=True, eq=False)
class Reference:
    vectors: Rows  # W x R: tf-idf, each term weighted by how much it says of a document's subject
    keys: Keys  # R: of their contents, so that no document is its own neighbour, nor a copy's
    trust: Floats  # R: 1, or less for one that is remote itself

    def neighbours(self, reading: Reading) -> Neighbours:
        keys = keys_of(reading.documents.bags)
        return Neighbours(*most_similar(reading.vectors, keys, self.vectors, self.keys, CIRCLES[-1]))
