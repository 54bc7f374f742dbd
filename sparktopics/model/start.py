"""The first topics, which matter more than the algorithm that improves them."""

import numpy as np

from sparktopics.kernels.sparse import Rows
from sparktopics.model.grouping import (
    centroids_of,
    fill_empty,
    gram_of,
    group_sums,
    merge_to,
    nearest,
    refine,
    surplus_for,
)
from sparktopics.model.topics import Topics, smoothing_for
from sparktopics.model.vocabulary import Documents, Vocabulary

#: The share of the smoothing in the first round's topics, which frees terms from the cluster that they started in.
FIRST_BLEND = 0.5
FIRST_ALPHA = 0.05


def start_topics(kind: str, sample: Documents, vocabulary: Vocabulary, count: int, seed: int) -> Topics:
    """Each topic is the term counts of one spherical k-means cluster of `sample`, whose documents are not empty."""
    # Topics must explain tokens, so a document counts by its size.
    vectors, width = vocabulary.vectors(sample).scaled(sample.bags.sizes), len(vocabulary)
    points = vectors.matrix(width)
    surplus = surplus_for(count, vectors.height)
    seeds = np.random.default_rng(seed).choice(vectors.height, surplus, replace=False)
    groups = fill_empty(*nearest(vectors, centroids_of(points[seeds]), surplus), surplus)
    if surplus > count:
        groups = refine(vectors, width, groups, surplus, rounds=2)
        groups = merge_to(gram_of(group_sums(points, groups, surplus).T), count)[groups]
    groups = refine(vectors, width, groups, min(count, surplus), rounds=2)
    counts = Rows.of(group_sums(sample.bags.matrix(width), groups, count).T)
    return Topics(kind, counts, np.full(count, FIRST_ALPHA, np.float32), smoothing_for(vocabulary.token_counts))
