"""How `stray_score` is computed.

A document's *remoteness* says how far it lies from the rest of the corpus, in tf-idf space:

    remoteness = mean over n in (3, 10, 30) of -ln(mean similarity of its n nearest reference documents + 0.05)
                 + 0.5 * -ln(mean cosine to its 5 nearest topic centroids + 0.01)

The first line is `shared.reference.Neighbours.remoteness`, where a neighbour that is remote itself counts for less. The
second is `centroid_remoteness`, which takes fewer than 5 centroids in a small model. Short texts are always more remote
than long ones, so the score is a robust z-score among documents of the same length and language:

    stray_score = (remoteness - their median) / their spread

A document is a stray if that is above `strays.threshold`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Floats
from sparktopics.stages.shared.reference import Neighbours, Reference
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.inference import InferredBatch

Doubles = NDArray[np.float64]


@dataclass(frozen=True)
class StrayConstants:
    """The weights of remoteness, and how finely its usual level is fitted."""

    #: What the centroids count beside the neighbours. They speak for every document of the corpus, but coarsely:
    #: higher spares a theme that the reference set missed, and misses strays that lie between topics.
    centroid_weight: float = 0.5
    #: The nearest centroids that are averaged: so many, but at most one for every `topics_per_centroid` topics. More
    #: see through a topic that strays have formed themselves, and blame documents with a single subject.
    centroids: int = 5
    topics_per_centroid: int = 4
    #: Added to the mean cosine before its log is taken. Higher damps noise near 0, and ranks the most remote less well.
    cosine_floor: float = 0.01
    #: Documents are binned by length, with about so many in a bin. Smaller bins follow the trend, but are noisier.
    documents_per_bin: int = 60
    max_bins: int = 16
    #: A language with fewer documents is judged on the main language's scale. Its own would be fairer, but noisy.
    min_documents_for_scale: int = 20
    #: A bin's spread is drawn towards that of all bins, as if so many documents had that. Higher is steadier, but
    #: hides a real difference between lengths.
    spread_prior: float = 200
    #: The least spread. Higher keeps a mere mixture of two themes from being flagged where all documents are alike,
    #: and misses mild strays there.
    min_spread: float = 0.3


STRAYS = StrayConstants()

#: The quantile of a normal distribution that lies one standard deviation above its median.
_ONE_SIGMA = 0.84


class Verdicts(NamedTuple):
    """The result for D documents."""

    scores: Floats
    is_stray: NDArray[np.bool_]


def remoteness(cosines: Floats, neighbours: Neighbours | None, reference: Reference | None) -> Doubles:
    """Return the remoteness of D documents, from their `cosines` to the centroids (D x K) and their `neighbours`.

    A model without a reference set judges by the centroids alone.
    """
    if neighbours is None or reference is None:
        return centroid_remoteness(cosines)
    return neighbours.remoteness(reference.trust) + STRAYS.centroid_weight * centroid_remoteness(cosines)


def centroid_remoteness(cosines: Floats) -> Doubles:
    """Return -ln(mean of the highest few + floor) for each row of `cosines` (D x K)."""
    count = min(STRAYS.centroids, -(-cosines.shape[1] // STRAYS.topics_per_centroid))
    highest = np.sort(np.partition(cosines, -count, axis=1)[:, -count:], axis=1)
    return -np.log(highest.mean(1, dtype=np.float64) + STRAYS.cosine_floor)


def sample_remoteness(sample: FittingSample) -> Doubles:
    """Return the remoteness of each document of the fitting sample."""
    return remoteness(sample.cosines, sample.neighbourhood.neighbours, sample.neighbourhood.reference)


@dataclass(frozen=True)
class Scale:
    """The median and spread of remoteness in one language, as piecewise linear functions of ln(tokens)."""

    language: int | None
    log_lengths: list[float]  # the knots, ascending
    centres: list[float]
    spreads: list[float]

    @staticmethod
    def fit(language: int, values: Doubles, log_lengths: Doubles) -> "Scale":
        """Fit it to the remoteness `values` of that language's documents."""
        count = int(np.clip(len(values) // STRAYS.documents_per_bin, 1, STRAYS.max_bins))
        # The bins are finer at both ends, where the trend is steepest.
        edges = np.quantile(log_lengths, (1 - np.cos(np.linspace(0, np.pi, count + 1)[1:-1])) / 2)
        bin_numbers = np.searchsorted(edges, log_lengths)
        bins = [bin_numbers == number for number in np.unique(bin_numbers)]

        knots = [float(np.median(log_lengths[members])) for members in bins]
        centres = [float(np.median(values[members])) for members in bins]
        residuals = values - np.interp(log_lengths, knots, centres)
        overall = _upper_spread(residuals)
        spreads = [
            np.average([_upper_spread(residuals[members]), overall], weights=[members.sum(), STRAYS.spread_prior])
            for members in bins
        ]
        return Scale(language, knots, centres, np.maximum(spreads, STRAYS.min_spread).tolist())

    def z_scores(self, values: Doubles, log_lengths: Doubles) -> Doubles:
        """Return how many spreads each remoteness lies above the median for its length."""
        centres = np.interp(log_lengths, self.log_lengths, self.centres)
        return (values - centres) / np.interp(log_lengths, self.log_lengths, self.spreads)


@dataclass(frozen=True)
class StrayScorer:
    """Turns remoteness into `stray_score` and `is_stray`."""

    scales: list[Scale]  # the main language's first, which also serves languages that have none
    threshold: float

    @staticmethod
    def fit(sample: FittingSample, threshold: float) -> "StrayScorer":
        """Fit a scale to each main language of the sample that has documents enough."""
        values, log_lengths = sample_remoteness(sample), _log_lengths(sample.inferred)
        scales: list[Scale] = []
        for language in sample.languages:
            members = sample.inferred.documents.language == language
            if not scales or members.sum() >= STRAYS.min_documents_for_scale:
                scales.append(Scale.fit(language, values[members], log_lengths[members]))
        return StrayScorer(scales, threshold)

    def judge(self, inferred: InferredBatch, values: Doubles) -> Verdicts:
        """Score documents, given their remoteness `values`."""
        log_lengths = _log_lengths(inferred)
        scores = self.scales[0].z_scores(values, log_lengths)
        for scale in self.scales[1:]:
            is_in_language = inferred.documents.language == scale.language
            scores = np.where(is_in_language, scale.z_scores(values, log_lengths), scores)
        # However short it is, a text that shares no term with the library does not belong there.
        published = np.where(inferred.is_ok, scores, np.maximum(scores, self.threshold + 1)).astype(np.float32)
        return Verdicts(published, published > self.threshold)


def _log_lengths(inferred: InferredBatch) -> Doubles:
    return np.log(np.maximum(inferred.documents.token_count, 1))


def _upper_spread(residuals: Doubles) -> float:
    """One standard deviation, estimated from the upper side alone, as that is where strays are."""
    return float(np.quantile(residuals, _ONE_SIGMA) - np.median(residuals))
