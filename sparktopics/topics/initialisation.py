"""The first topics, which matter more than the algorithm that improves them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sparktopics.kernels.csr import CSR, Integers, offsets_of
from sparktopics.text.languages import language_groups
from sparktopics.topics.ids import best_pairs
from sparktopics.topics.kmeans import (
    fill_empty_clusters,
    gram_matrix,
    group_sums,
    merge_to,
    nearest,
    refine,
    sparse_centroids,
    surplus_for,
)
from sparktopics.topics.model import Topics, smoothing_for
from sparktopics.topics.vocabulary import Documents, Vocabulary

#: The share of the smoothing in the first round's topics, which frees terms from the cluster that they started in.
FIRST_BLEND = 0.5
FIRST_ALPHA = 0.05


class LabelSeeds(NamedTuple):
    """Expert labels, for some documents or all."""

    names: tuple[str, ...]
    counts: Any  # labels x W, sparse: the terms of every labelled document in the corpus
    is_labelled: NDArray[np.bool_]  # by document of the sample
    share: float  # of the corpus that the sample is


def initial_topics(
    kind: str, sample: Documents, vocabulary: Vocabulary, count: int, seed: int, seeds: LabelSeeds | None = None
) -> Topics:
    """Each topic is the term counts of one spherical k-means cluster of `sample`, whose documents are not empty."""
    # Topics must explain tokens, so a document counts by its size.
    vectors, width = vocabulary.tfidf(sample).scale_rows(sample.bags.row_lengths), len(vocabulary)
    counts = group_sums(
        sample.bags.to_scipy(width), _clusters_by_language(vectors, sample.language, width, count, seed), count
    )
    names: tuple[str | None, ...] = ()
    if seeds:
        counts = _seeded(counts, seeds, sample.bags, vectors, vocabulary)
        names = seeds.names + (None,) * (count - len(seeds.names))
    alpha = np.full(count, FIRST_ALPHA, np.float32)
    return Topics(kind, CSR.from_scipy(counts.T), alpha, smoothing_for(vocabulary.token_counts), names)


def _clusters_by_language(vectors: CSR, language: NDArray[np.int8], width: int, count: int, seed: int) -> Integers:
    """A small language would pass for a single theme, so each gets clusters by the root of its size."""
    members = language_groups(language)
    if not 1 < len(members) <= count < len(language):
        return clusters_of(vectors, width, count, seed)
    # Each next cluster goes to the language with the most weight for each that it has, and a document to spare.
    sizes, had = np.array([[len(rows)] for rows in members]), np.arange(count)
    claims = np.sqrt(sizes) / (had + 1e-9) * (had < sizes)
    seats = np.bincount(np.argsort(-claims, axis=None, kind="stable")[:count] // count)
    groups = np.zeros(len(language), np.int64)
    for rows, own, first in zip(members, seats.tolist(), offsets_of(seats), strict=False):
        groups[rows] = first + clusters_of(vectors.take(rows), width, own, seed)
    return groups


def clusters_of(vectors: CSR, width: int, count: int, seed: int) -> Integers:
    points, surplus = vectors.to_scipy(width), surplus_for(count, vectors.n_rows)
    picked = np.random.default_rng(seed).choice(vectors.n_rows, surplus, replace=False)
    groups = fill_empty_clusters(*nearest(vectors, sparse_centroids(points[picked]), surplus), surplus)
    if surplus > count:
        groups = refine(vectors, width, groups, surplus, rounds=2)
        groups = merge_to(gram_matrix(group_sums(points, groups, surplus).T), count)[groups]
    return refine(vectors, width, groups, min(count, surplus), rounds=2)


def least_alike(clusters: Any, others: Any, vocabulary: Vocabulary) -> Integers:
    """The clusters that are left when each of `others` has taken the one most like it. Both are sparse term counts."""
    left, right = (_directions(counts, vocabulary).to_scipy(counts.shape[0]) for counts in (others, clusters))
    return np.delete(np.arange(clusters.shape[0]), best_pairs((left.T @ right).toarray())[1])


def _directions(counts: Any, vocabulary: Vocabulary) -> CSR:
    return sparse_centroids(counts.multiply(vocabulary.idf))


def _seeded(clusters: Any, seeds: LabelSeeds, bags: CSR, vectors: CSR, vocabulary: Vocabulary) -> Any:
    """The labels' topics, then the clusters that are least like them."""
    (count, width), labels = clusters.shape, len(seeds.names)
    others = least_alike(clusters, seeds.counts, vocabulary)
    # A label is brought to the sample's scale, but not below a mean topic's size, where smoothing would drown it.
    scale = np.clip(clusters.sum() / count / seeds.counts.sum(1), seeds.share, 1)
    counts = sparse.vstack([seeds.counts.multiply(scale[:, None]), clusters[others]]).tocsr()
    # A few labelled documents make a thin topic, so the unlabelled ones that are nearest to it join them.
    unlabelled = np.flatnonzero(~seeds.is_labelled)
    groups = nearest(vectors.take(unlabelled), _directions(counts, vocabulary), count)[0]
    return counts + group_sums(bags.take(unlabelled[groups < labels]).to_scipy(width), groups[groups < labels], count)
