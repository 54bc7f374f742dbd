"""A bounded set of documents that any other is compared with."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.knn import most_similar
from sparktopics.kernels.rng import Keys, content_keys
from sparktopics.topics.inference import InferredBatch

#: Closeness is judged among this many neighbours at once: the fewest suit a small theme, the most outlast a few strays.
CIRCLES = (3, 10, 30)
_FLOOR = 0.05
#: As a document's own dot product, this makes nothing but its key mark a copy of it.
UNRECOGNISABLE = np.float32(1e30)


class Neighbours(NamedTuple):
    places: NDArray[np.int32]  # D x the widest circle: places in the reference set, nearest first
    similarities: Floats  # the same shape; about 1 for a usual document's ten nearest
    originals: NDArray[np.int32]  # D: the place of the reference document that it is, perhaps with small edits; or -1

    def remoteness(self, trust: Floats | None = None) -> NDArray[np.float64]:
        """Minus the log of the mean similarity, averaged over the circles."""
        sums = np.cumsum(self.similarities * (1 if trust is None else trust[self.places]), axis=1, dtype=np.float64)
        return -np.mean([np.log(sums[:, size - 1] / size + _FLOOR) for size in CIRCLES], axis=0)

    def take(self, rows: NDArray[Any]) -> "Neighbours":
        return Neighbours(*(each[rows] for each in self))


@dataclass(frozen=True, eq=False)
class Reference:
    vectors: CSR  # W x R: tf-idf, each term weighted by how much it says of a document's subject
    keys: Keys  # R: of their contents, so that no document is its own neighbour, nor a copy's
    trust: Floats  # R: 1, or less for one that is remote itself
    own_dots: Floats  # R: each one's similarity to its own document, by which near copies of that are known
    text_keys: Integers  # R: by which one is forgotten when its text leaves the corpus

    @property
    def size(self) -> int:
        return len(self.keys)

    def neighbours(self, inferred: InferredBatch) -> Neighbours:
        keys = content_keys(inferred.documents.bags)
        return Neighbours(*most_similar(inferred.vectors, keys, self.vectors, self.keys, self.own_dots, CIRCLES[-1]))

    def without(self, gone: Integers) -> "Reference":
        """Less the documents with the text keys `gone`."""
        is_kept = ~np.isin(self.text_keys, gone)
        vectors = self.vectors.where(is_kept[self.vectors.indices])
        vectors = vectors._replace(indices=(np.cumsum(is_kept, dtype=np.int32) - 1)[vectors.indices])
        return Reference(
            vectors, self.keys[is_kept], self.trust[is_kept], self.own_dots[is_kept], self.text_keys[is_kept]
        )

    def following_edits(self, gone: Integers, edited: InferredBatch, text_keys: Integers) -> "Reference":
        """A text that is `gone` hands its place to its near copy among `edited`, with only the terms that are left."""
        originals = self.neighbours(edited).originals
        rows = np.flatnonzero((originals >= 0) & np.isin(self.text_keys[originals], gone))
        rows = rows[np.argsort(text_keys[rows], kind="stable")]
        places, firsts = np.unique(originals[rows], return_index=True)
        heirs, width = edited.take(rows[firsts]), self.vectors.n_rows

        by_document = self.vectors.to_scipy(self.size).T.tocsr()
        left = by_document[places].multiply(heirs.vectors.with_data(np.ones(len(heirs.vectors.data))).to_scipy(width))
        order = np.arange(self.size)
        order[places] = self.size + np.arange(len(places))
        vectors = CSR.stack([CSR.from_scipy(by_document), CSR.from_scipy(left)]).take(order)
        keys, own_dots, owners = self.keys.copy(), self.own_dots.copy(), self.text_keys.copy()
        keys[places], owners[places] = content_keys(heirs.documents.bags), text_keys[rows[firsts]]
        own_dots[places] = own_dots_of(CSR.from_scipy(left), heirs.vectors, width)
        return Reference(CSR.from_scipy(vectors.to_scipy(width).T), keys, self.trust, own_dots, owners)


def own_dots_of(weighted: CSR, vectors: CSR, width: int) -> Floats:
    """Each reference document's product with its own tf-idf vector."""
    dots = weighted.to_scipy(width).multiply(vectors.to_scipy(width)).sum(1)
    return np.where(dots > 0, dots, UNRECOGNISABLE).astype(np.float32)
