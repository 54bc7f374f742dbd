"""Topics on a plane, with those that are alike close together."""

import numpy as np

from sparktopics.kernels.csr import Floats, Integers
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.topics.centroids import TopicCentroids

_LINKS, _STEPS, _MOST_PUSHERS, _RELATED = 8, 250, 200, 4


def likeness(space: TopicCentroids) -> Floats:
    """K x K: the cosines of the topics' centroids, with a diagonal of zeros."""
    cosines = space.gram.astype(np.float32)
    np.fill_diagonal(cosines, 0)
    return cosines


def nearest_topics(alike: Floats, count: int = _RELATED) -> list[Integers]:
    return [found[row[found] > 0] for row, found in zip(alike, _nearest(alike, count), strict=True)]


def positions(alike: Floats, tree: Tree) -> Floats:
    """K x 2, from -1 to 1. As in t-SNE, each is pulled by its nearest and pushed by all; here, by a sample of all."""
    size, rng = len(alike), np.random.default_rng(0)
    angles = 2 * np.pi * np.argsort(np.lexsort(tree.paths.T[::-1])) / size  # so that the tree's families start together
    points = (np.exp(1j * angles) * size**0.5 * rng.uniform(0.3, 0.5, size)).astype(np.complex64)
    others = _nearest(alike, _LINKS)
    pulls = np.take_along_axis(alike, others, 1) ** 3
    pulls /= pulls.sum(1, keepdims=True) + 1e-12
    for pace in np.linspace(1, 0, _STEPS, endpoint=False, dtype=np.float32):
        gaps = points[others] - points[:, None]
        forces = pulls * gaps / (1 + np.abs(gaps) / 2)
        moves = forces.sum(1)
        np.subtract.at(moves, others, forces)
        gaps = points[:, None] - points[rng.permutation(size)[:_MOST_PUSHERS]]
        pushes = gaps / (0.3 + gaps.real**2 + gaps.imag**2) ** 2
        moves += pushes.mean(1) * size - 0.01 * points  # the last keeps unrelated families in sight
        points += pace * moves / np.maximum(np.abs(moves), 1)
    plane = np.stack([points.real, points.imag], axis=1)
    return (2 * plane - plane.min(0) - plane.max(0)) / np.maximum(np.ptp(plane, axis=0), 1e-6)


def _nearest(alike: Floats, count: int) -> Integers:
    return np.argsort(-alike, axis=1, kind="stable")[:, :count]
