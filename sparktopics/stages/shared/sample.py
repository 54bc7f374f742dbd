"""One pass over the corpus that gathers what every stage is fitted from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.stages.shared.background import background_topics
from sparktopics.stages.shared.reference import Neighbours, Reference
from sparktopics.stages.shared.reference_fit import choose_reference
from sparktopics.stages.zones.cuts import Zones
from sparktopics.stages.zones.gamma import Gamma
from sparktopics.text.languages import main_languages
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.kmeans import normalise_rows
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary

_DIMENSIONS = 128
_BACKGROUND_WEIGHT = 0.3
#: Smoothing keeps this share of a point, and takes the rest from so many neighbours.
_KEPT, _LINKS = 0.2, 15


@dataclass(frozen=True, eq=False)
class FittingSample:
    vocabulary: Vocabulary
    topics: Topics
    centroids: TopicCentroids  # from every document
    inferred: InferredBatch  # of bounded size; every document has a known term
    text_keys: Integers  # the sample's

    @cached_property
    def zones(self) -> Zones:
        return Zones.of(self.topics.alpha)

    @property
    def gamma(self) -> Gamma:
        return Gamma.by(self.zones, self.topics.alpha)

    @cached_property
    def shares(self) -> Any:
        """The sample's mixtures, sparse. A copy, as SciPy may sort a row in place."""
        return self.inferred.mixtures.to_scipy(len(self.topics)).sorted_indices()

    @cached_property
    def is_background(self) -> NDArray[np.bool_]:
        return background_topics(self.shares, self.topics, self.vocabulary)

    @cached_property
    def points(self) -> Floats:
        """The sample's documents, each at the weighted mean of its topics' centroids, in few dimensions."""
        spreads, axes = np.linalg.eigh(self.centroids.gram)
        centroids = (axes * np.sqrt(np.maximum(spreads, 0)))[:, -_DIMENSIONS:]
        return normalise_rows(self.shares @ (centroids * np.where(self.is_background, _BACKGROUND_WEIGHT, 1)[:, None]))

    @cached_property
    def languages(self) -> tuple[int, ...]:
        return tuple(main_languages(self.inferred.documents.language))

    @cached_property
    def neighbourhood(self) -> tuple[Reference, Integers, Neighbours]:
        return choose_reference(self.inferred, self.text_keys, self.points, len(self.vocabulary))

    @cached_property
    def links(self) -> Any:
        """Sparse, sample x reference set: each document's nearest neighbours, with shares that add up to 1."""
        _, rows, (places, similarities, _) = self.neighbourhood
        starts = np.arange(len(places) + 1) * _LINKS
        links = CSR(starts, places[:, :_LINKS].ravel(), similarities[:, :_LINKS].ravel())
        return links.scale_rows(1 / np.maximum(links.row_sums(), 1e-30)).to_scipy(len(rows))

    @cached_property
    def smoothed_points(self) -> Floats:
        """`points` around their mean, each drawn towards its neighbours', which closes up a field and parts fields."""
        centred = normalise_rows(self.points - self.points.mean(0))
        return normalise_rows(_KEPT * centred + (1 - _KEPT) * (self.links @ centred[self.neighbourhood[1]]))
