"""The fitting sample: a bounded number of documents on the driver, which every stage is fitted to.

N is its number of documents. Whatever is derived from it is worked out on first use, and once for all stages.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.stages.shared.background import background_topics
from sparktopics.stages.shared.reference import centroid_cosines
from sparktopics.stages.shared.reference_fit import Neighbourhood, choose_reference
from sparktopics.text.languages import main_languages
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.matrices import normalise_rows
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary


@dataclass(frozen=True)
class EmbeddingConstants:
    """How the sample's documents become points for k-means."""

    #: The most dimensions. More keep finer differences between topics, and slow k-means down.
    dimensions: int = 128
    #: What a background topic counts beside a subject. Lower keeps boilerplate from forming clusters, but loses
    #: a real subject that was taken for background.
    background_weight: float = 0.3
    #: The share of its own position that a point keeps when it is smoothed. Lower parts broad groups more cleanly,
    #: and blurs small ones.
    own_weight: float = 0.2
    #: The neighbours that it is drawn towards. More are steadier, but reach beyond a small theme.
    neighbours: int = 15


EMBEDDING = EmbeddingConstants()


@dataclass(frozen=True, eq=False)
class FittingSample:
    """A random sample of the documents that have a known term, with the topics that were trained on all of them."""

    vocabulary: Vocabulary
    topics: Topics
    centroids: TopicCentroids  # summed over the whole corpus
    inferred: InferredBatch  # the N documents
    text_keys: Integers  # N: a hash of each one's text

    def __len__(self) -> int:
        return len(self.text_keys)

    @cached_property
    def mixtures(self) -> Any:
        """N x K, as a SciPy array: the topic weights. It is a copy, since SciPy may sort a row in place."""
        return self.inferred.mixtures.to_scipy(len(self.topics)).sorted_indices()

    @cached_property
    def languages(self) -> tuple[int, ...]:
        """The corpus's main languages, the commonest first."""
        return tuple(main_languages(self.inferred.documents.language))

    @cached_property
    def is_background(self) -> NDArray[np.bool_]:
        """K: whether the topic is boilerplate or function words."""
        return background_topics(self.mixtures, self.topics, self.vocabulary)

    @cached_property
    def points(self) -> Floats:
        """N x dimensions, of unit length: each document at the weighted mean of its topics' centroids."""
        eigenvalues, eigenvectors = np.linalg.eigh(self.centroids.gram)
        topic_points = (eigenvectors * np.sqrt(np.maximum(eigenvalues, 0)))[:, -EMBEDDING.dimensions :]
        weights = np.where(self.is_background, EMBEDDING.background_weight, 1)
        return normalise_rows(self.mixtures @ (topic_points * weights[:, None]))

    @cached_property
    def neighbourhood(self) -> Neighbourhood:
        """The reference set of R documents, and each document's nearest neighbours in it."""
        return choose_reference(self.inferred, self.text_keys, self.points, len(self.vocabulary))

    @cached_property
    def cosines(self) -> Floats:
        """N x K: each document's cosines to the topics' centroids, as a model with the reference set gives them."""
        return centroid_cosines(self.centroids, self.inferred, self.neighbourhood.neighbours)

    @cached_property
    def neighbour_graph(self) -> Any:
        """N x R, as a SciPy array: each document's nearest neighbours, with weights that add up to 1."""
        neighbours, count = self.neighbourhood.neighbours, EMBEDDING.neighbours
        indptr = np.arange(len(self) + 1) * count
        graph = CSR(indptr, neighbours.indices[:, :count].ravel(), neighbours.similarities[:, :count].ravel())
        return graph.row_shares().to_scipy(len(self.neighbourhood.rows))

    @cached_property
    def smoothed_points(self) -> Floats:
        """`points`, centred and drawn towards their neighbours, which tightens groups and widens the gaps."""
        centred = normalise_rows(self.points - self.points.mean(0))
        of_neighbours = self.neighbour_graph @ centred[self.neighbourhood.rows]
        return normalise_rows(EMBEDDING.own_weight * centred + (1 - EMBEDDING.own_weight) * of_neighbours)
