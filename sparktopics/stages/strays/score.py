"""How strange a document is."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Floats
from sparktopics.stages.shared.reference import Neighbours, Reference
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.inference import InferredBatch

#: The topics' centroids speak for all documents, but coarsely, so beside real neighbours they count this much.
CENTROID_WEIGHT = 0.5


def centroid_remoteness(cosines: Floats) -> NDArray[np.float64]:
    """Minus the log of the mean cosine to the nearest topic centroids: five, or a quarter of the topics if fewer."""
    count = min(5, -(-cosines.shape[1] // 4))
    nearest = np.sort(np.partition(cosines, -count, axis=1)[:, -count:], axis=1)
    return -np.log(nearest.mean(1, dtype=np.float64) + 0.01)


def remoteness_of(
    inferred: InferredBatch, space: TopicCentroids, reference: Reference, neighbours: Neighbours
) -> tuple[NDArray[np.float64], Floats]:
    """Each document's remoteness from its neighbours and from the centroids; and its cosines to those."""
    cosines = space.cosines(inferred, is_member=neighbours.originals >= 0)
    return neighbours.remoteness(reference.trust) + CENTROID_WEIGHT * centroid_remoteness(cosines), cosines


def log_lengths(inferred: InferredBatch) -> NDArray[np.float64]:
    return np.log(np.maximum(inferred.documents.token_count, 1))


class Judgement(NamedTuple):
    scores: Floats  # D
    is_stray: NDArray[np.bool_]  # D
    cosines: Floats  # D x K: to the topics' centroids


class Scale(NamedTuple):
    """The usual remoteness of one language's documents, by their length."""

    language: int | None
    log_lengths: list[float]
    centres: list[float]
    spreads: list[float]

    def deviations(self, remoteness: NDArray[np.float64], lengths: NDArray[np.float64]) -> NDArray[np.float64]:
        centres, spreads = (np.interp(lengths, self.log_lengths, values) for values in (self.centres, self.spreads))
        return (remoteness - centres) / spreads


@dataclass(frozen=True, eq=False)
class StrayRule:
    """The score is remoteness in robust standard deviations from that of documents of the same length and language."""

    scales: list[Scale]  # the main language's first, which also serves those without one
    threshold: float
    reference: Reference | None  # a library of format 1 has none

    def judge(self, inferred: InferredBatch, space: TopicCentroids) -> Judgement:
        """A verdict depends on the text alone: the reference set, not the caller, says which texts shaped the model."""
        if not self.reference:
            cosines = space.cosines(inferred)
            return Judgement(*self.verdicts(inferred, centroid_remoteness(cosines)), cosines)
        remoteness, cosines = remoteness_of(inferred, space, self.reference, self.reference.neighbours(inferred))
        return Judgement(*self.verdicts(inferred, remoteness), cosines)

    def verdicts(self, inferred: InferredBatch, remoteness: NDArray[np.float64]) -> tuple[Floats, NDArray[np.bool_]]:
        lengths = log_lengths(inferred)
        scores = self.scales[0].deviations(remoteness, lengths)
        for scale in self.scales[1:]:
            scores = np.where(
                inferred.documents.language == scale.language, scale.deviations(remoteness, lengths), scores
            )
        # However short it is, a text that shares no term with the library does not belong there.
        rounded = np.where(inferred.is_ok, scores, np.maximum(scores, self.threshold + 1)).astype(np.float32)
        return rounded, rounded > self.threshold
