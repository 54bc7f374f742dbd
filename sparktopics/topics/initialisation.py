"""The topics that training starts from, which matter more than the algorithm that improves them.

A sample of documents is clustered by spherical k-means, and each cluster's term counts become a topic. Expert labels,
if there are any, *seed* topics of their own in place of the clusters that are most like them.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sparktopics.kernels.csr import CSR, Integers, sizes_to_offsets
from sparktopics.text.languages import language_groups
from sparktopics.topics.ids import best_pairs
from sparktopics.topics.kmeans import cluster_vectors, nearest_by_cosine, sparse_centroids
from sparktopics.topics.matrices import group_sums
from sparktopics.topics.model import Topics, smoothing_for
from sparktopics.topics.vocabulary import Documents, Vocabulary


@dataclass(frozen=True)
class InitialisationConstants:
    """The tunable numbers of the first topics."""

    #: The smoothing's share of each topic in the first round. More frees terms from the cluster that they started
    #: in, and keeps less of what the clustering found.
    first_blend: float = 0.5
    #: Each topic's alpha until it is learnt. More spreads a document over more topics; less holds it to a few.
    first_alpha: float = 0.05


INITIALISATION = InitialisationConstants()


class LabelSeeds(NamedTuple):
    """The expert labels that seed topics. Some documents or all may have one.

    Attributes:
        names: The labels.
        counts: Labels x W, SciPy sparse: the term counts of every labelled document in the corpus.
        is_labelled: For each document of the sample, whether it has a label.
        share: The share of the corpus that the sample is.
    """

    names: tuple[str, ...]
    counts: Any
    is_labelled: NDArray[np.bool_]
    share: float


def initial_topics(
    kind: str, sample: Documents, vocabulary: Vocabulary, count: int, seed: int, seeds: LabelSeeds | None = None
) -> Topics:
    """Make the first topics, each from the term counts of one cluster of documents.

    Args:
        kind: The model's name, such as `lda`.
        sample: The documents to cluster. None may be empty.
        vocabulary: The vocabulary that encoded them.
        count: K.
        seed: For the clustering's random start.
        seeds: Expert labels, which take the first topics and name them.

    Returns:
        Topics at the scale of the sample.
    """
    width = len(vocabulary)
    # Topics must explain tokens, so a document counts by its number of terms.
    vectors = vocabulary.tfidf(sample).scale_rows(sample.bags.row_lengths)
    groups = _cluster_by_language(vectors, sample.language, width, count, seed)
    counts = group_sums(sample.bags.to_scipy(width), groups, count)
    names: tuple[str | None, ...] = ()
    if seeds:
        counts = _seed_with_labels(counts, seeds, sample.bags, vectors, vocabulary)
        names = seeds.names + (None,) * (count - len(seeds.names))
    alpha = np.full(count, INITIALISATION.first_alpha, np.float32)
    return Topics(kind, CSR.from_scipy(counts.T), alpha, smoothing_for(vocabulary.token_counts), names)


def _cluster_by_language(vectors: CSR, language: NDArray[np.int8], width: int, count: int, seed: int) -> Integers:
    """Cluster each language apart, since a small one would otherwise pass for a single theme."""
    rows_by_language = language_groups(language)
    can_divide = 1 < len(rows_by_language) <= count < len(language)
    if not can_divide:
        return cluster_vectors(vectors, width, count, seed)
    quotas = _apportion(np.array([len(rows) for rows in rows_by_language]), count)
    groups = np.zeros(len(language), np.int64)
    for rows, quota, first_group in zip(rows_by_language, quotas.tolist(), sizes_to_offsets(quotas), strict=False):
        groups[rows] = first_group + cluster_vectors(vectors.take(rows), width, quota, seed)
    return groups


def _apportion(sizes: Integers, count: int) -> Integers:
    """Share `count` clusters among languages by the roots of their `sizes`, with at least one each (Adams's method)."""
    # Each next cluster goes to the language with the most weight for each that it has, and a document to spare.
    already_given = np.arange(count)
    has_spare_document = already_given < sizes[:, None]
    priorities = np.where(has_spare_document, np.sqrt(sizes[:, None]) / (already_given + 1e-9), 0)
    winning_cells = np.argsort(-priorities, axis=None, kind="stable")[:count]
    return np.bincount(winning_cells // count)


def unmatched_clusters(clusters: Any, topics: Any, vocabulary: Vocabulary) -> Integers:
    """Find the clusters that are left once each topic has been paired with the one most like it.

    Args:
        clusters: Clusters x W, SciPy sparse term counts.
        topics: Topics x W, likewise.
        vocabulary: Gives the idf by which terms are weighted.

    Returns:
        The indices of those clusters, ascending.
    """
    topic_centroids = _idf_centroids(topics, vocabulary).to_scipy(topics.shape[0])
    cluster_centroids = _idf_centroids(clusters, vocabulary).to_scipy(clusters.shape[0])
    _, matched = best_pairs((topic_centroids.T @ cluster_centroids).toarray())
    return np.delete(np.arange(clusters.shape[0]), matched)


def _idf_centroids(counts: Any, vocabulary: Vocabulary) -> CSR:
    """Turn term counts (groups x W) into unit centroids (W x groups), weighted by idf."""
    return sparse_centroids(counts.multiply(vocabulary.idf))


def _seed_with_labels(clusters: Any, seeds: LabelSeeds, bags: CSR, vectors: CSR, vocabulary: Vocabulary) -> Any:
    """Return the term counts (K x W) of the labels, followed by those of the clusters that are least like them."""
    count, width = clusters.shape
    unmatched = unmatched_clusters(clusters, seeds.counts, vocabulary)
    # A label is brought to the sample's scale, but not below a mean topic's size, where smoothing would drown it.
    scale = np.clip(clusters.sum() / count / seeds.counts.sum(1), seeds.share, 1)
    counts = sparse.vstack([seeds.counts.multiply(scale[:, None]), clusters[unmatched]]).tocsr()
    # A few labelled documents make a thin topic, so the unlabelled ones that are nearest to it join them.
    unlabelled = np.flatnonzero(~seeds.is_labelled)
    nearest, _ = nearest_by_cosine(vectors.take(unlabelled), _idf_centroids(counts, vocabulary), count)
    joins_label = nearest < len(seeds.names)
    return counts + group_sums(bags.take(unlabelled[joins_label]).to_scipy(width), nearest[joins_label], count)
