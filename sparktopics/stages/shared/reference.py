"""The reference set: R documents that are stored with the model, among which any document finds its neighbours.

Searching a bounded set, not the corpus, keeps a document's result the same whichever others come and go.
`reference_fit` chooses and weights the set.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.knn import most_similar
from sparktopics.kernels.rng import Keys, content_keys
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.inference import InferredBatch


@dataclass(frozen=True)
class NeighbourConstants:
    """How a document's distance from its neighbours is measured."""

    #: It is averaged over so many nearest neighbours. Few suit a small theme; many see through a clump of strays.
    counts: tuple[int, ...] = (3, 10, 30)
    #: Added to a mean similarity before its log is taken. Higher damps noise among the most remote documents, and
    #: tells them apart less well.
    similarity_floor: float = 0.05


NEIGHBOURS = NeighbourConstants()

#: A self-similarity that no text comes near, so that only an exact copy is recognised as that reference document.
UNMATCHABLE = np.float32(1e30)


class Neighbours(NamedTuple):
    """The nearest reference documents of D documents."""

    indices: NDArray[np.int32]  # D x 30: in the reference set, the nearest first
    similarities: Floats  # D x 30: scaled so that an ordinary document's ten nearest have about 1
    originals: NDArray[np.int32]  # D: the reference document that it is itself, perhaps with small edits; or -1

    def remoteness(self, trust: Floats | None = None) -> NDArray[np.float64]:
        """Return, for each document, the mean over n of -ln(mean similarity of its n nearest + floor).

        Each similarity is first multiplied by that reference document's `trust` (R), if that is given.
        """
        weights = 1 if trust is None else trust[self.indices]
        sums = np.cumsum(self.similarities * weights, axis=1, dtype=np.float64)
        return -np.mean([np.log(sums[:, n - 1] / n + NEIGHBOURS.similarity_floor) for n in NEIGHBOURS.counts], axis=0)

    def take(self, rows: NDArray[Any]) -> "Neighbours":
        """Return those of the documents `rows`."""
        return Neighbours(self.indices[rows], self.similarities[rows], self.originals[rows])


@dataclass(frozen=True, eq=False)
class Reference:
    """The reference documents as weighted terms, without their order."""

    vectors: CSR  # W x R: tf-idf, each term weighted by how much it says of a document's subject
    keys: Keys  # R: a hash of each one's term counts, so that no document is its own neighbour, nor a copy's
    trust: Floats  # R: 1, or less for one that is remote itself
    self_similarities: Floats  # R: each one's similarity to its own document, by which near copies are recognised
    text_keys: Integers  # R: a hash of each one's text, by which it is dropped when that leaves the corpus

    @property
    def size(self) -> int:
        """R, the number of reference documents."""
        return len(self.keys)

    def neighbours(self, inferred: InferredBatch) -> Neighbours:
        """Find each document's nearest reference documents, other than itself."""
        keys = content_keys(inferred.documents.bags)
        count = max(NEIGHBOURS.counts)
        return Neighbours(*most_similar(inferred.vectors, keys, self.vectors, self.keys, self.self_similarities, count))

    def keep_terms(self, kept: NDArray[np.intp]) -> "Reference":
        """Return the set for a vocabulary that is cut down to the indices `kept`."""
        return replace(self, vectors=self.vectors.take(kept))

    def without(self, gone: Integers) -> "Reference":
        """Return the set less the documents whose text keys are in `gone`."""
        is_kept = ~np.isin(self.text_keys, gone)
        vectors = self.vectors.where(is_kept[self.vectors.indices])
        new_index = np.cumsum(is_kept, dtype=np.int32) - 1
        return Reference(
            vectors._replace(indices=new_index[vectors.indices]),
            self.keys[is_kept],
            self.trust[is_kept],
            self.self_similarities[is_kept],
            self.text_keys[is_kept],
        )

    def with_edits(self, gone: Integers, edited: InferredBatch, edited_keys: Integers) -> "Reference":
        """Return the set in which edited texts have taken over from their originals.

        Args:
            gone: The keys of the texts that have left the corpus.
            edited: Tonight's new texts. One that is a near copy of a reference document in `gone` replaces it, and
                keeps the weights of only those terms that both have.
            edited_keys: Their text keys. Of several near copies, that with the lowest key is taken.
        """
        originals = self.neighbours(edited).originals
        rows = np.flatnonzero((originals >= 0) & np.isin(self.text_keys[originals], gone))
        rows = rows[np.argsort(edited_keys[rows], kind="stable")]
        replaced, firsts = np.unique(originals[rows], return_index=True)
        rows = rows[firsts]
        edits, terms = edited.take(rows), self.vectors.n_rows

        by_document = self.vectors.to_scipy(self.size).T.tocsr()
        has_term = edits.vectors.presence().to_scipy(terms)
        remaining = CSR.from_scipy(by_document[replaced].multiply(has_term))
        order = np.arange(self.size)
        order[replaced] = self.size + np.arange(len(replaced))
        vectors = CSR.stack([CSR.from_scipy(by_document), remaining]).take(order)

        keys, own, text_keys = self.keys.copy(), self.self_similarities.copy(), self.text_keys.copy()
        keys[replaced] = content_keys(edits.documents.bags)
        own[replaced] = self_similarities(remaining, edits.vectors, terms)
        text_keys[replaced] = edited_keys[rows]
        return Reference(CSR.from_scipy(vectors.to_scipy(terms).T), keys, self.trust, own, text_keys)


def self_similarities(weighted: CSR, vectors: CSR, terms: int) -> Floats:
    """Return the dot product of each row of `weighted` with the same row of `vectors`. Both are R x `terms`."""
    dots = weighted.to_scipy(terms).multiply(vectors.to_scipy(terms)).sum(1)
    return np.where(dots > 0, dots, UNMATCHABLE).astype(np.float32)


def centroid_cosines(centroids: TopicCentroids, inferred: InferredBatch, neighbours: Neighbours | None) -> Floats:
    """Return D x K cosines to the topics' centroids, less a reference document's own part in those.

    The reference set says which texts shaped the centroids, not the caller, so the result depends on the text alone.
    """
    return centroids.cosines(inferred, False if neighbours is None else neighbours.originals >= 0)
