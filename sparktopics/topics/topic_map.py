"""Laying the topics out on a plane, with similar ones close together, for the report and for pyLDAvis.

The layout is force-directed, as t-SNE is: each topic is pulled by its nearest, and pushed by a sample of all.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import Floats, Integers
from sparktopics.topics.centroids import TopicCentroids


@dataclass(frozen=True)
class TopicMapConstants:
    """The forces of the layout. They change only the picture."""

    #: The nearest topics that pull. More keep families together, and crowd them.
    links: int = 8
    #: A pull is the cosine to this power. Higher favours the very nearest over the rest of the family.
    pull_power: int = 3
    #: The topics that push in one step, and the steps. More of either give a steadier map, and take longer.
    pushers: int = 200
    steps: int = 250
    #: Added to a squared distance. Higher softens the push at close range, and lets circles overlap.
    softening: float = 0.3
    #: The pull towards the middle. Higher keeps unrelated families in sight, and presses them together.
    gravity: float = 0.01
    #: The range of the first distances from the middle, over the root of K. Wider starts keep more of the tree's order.
    start_radii: tuple[float, float] = (0.3, 0.5)
    #: How many related topics the report lists for each.
    related: int = 4


TOPIC_MAP = TopicMapConstants()


def topic_similarities(centroids: TopicCentroids) -> Floats:
    """Return K x K: the cosines of the topics' centroids, with a diagonal of zeros."""
    cosines = centroids.gram.astype(np.float32)
    np.fill_diagonal(cosines, 0)
    return cosines


def related_topics(similarities: Floats) -> list[Integers]:
    """Return each topic's few most similar ones, nearest first, less any that share nothing with it."""
    nearest = _nearest(similarities, TOPIC_MAP.related)
    return [found[row[found] > 0] for row, found in zip(similarities, nearest, strict=True)]


def map_positions(similarities: Floats, paths: NDArray[np.int32]) -> Floats:
    """Return K x 2 coordinates from -1 to 1. Topics with the same `paths` in the tree (K x depth) start together."""
    size, rng = len(similarities), np.random.default_rng(0)
    angles = 2 * np.pi * np.argsort(np.lexsort(paths.T[::-1])) / size
    # A point is a complex number.
    points = (np.exp(1j * angles) * size**0.5 * rng.uniform(*TOPIC_MAP.start_radii, size)).astype(np.complex64)
    linked = _nearest(similarities, TOPIC_MAP.links)
    pulls = np.take_along_axis(similarities, linked, 1) ** TOPIC_MAP.pull_power
    pulls /= pulls.sum(1, keepdims=True) + 1e-12

    for pace in np.linspace(1, 0, TOPIC_MAP.steps, endpoint=False, dtype=np.float32):
        gaps = points[linked] - points[:, None]
        forces = pulls * gaps / (1 + np.abs(gaps) / 2)
        moves = forces.sum(1)
        np.subtract.at(moves, linked, forces)

        gaps = points[:, None] - points[rng.permutation(size)[: TOPIC_MAP.pushers]]
        pushes = gaps / (TOPIC_MAP.softening + gaps.real**2 + gaps.imag**2) ** 2
        moves += pushes.mean(1) * size - TOPIC_MAP.gravity * points
        points += pace * moves / np.maximum(np.abs(moves), 1)

    plane = np.stack([points.real, points.imag], axis=1)
    return (2 * plane - plane.min(0) - plane.max(0)) / np.maximum(np.ptp(plane, axis=0), 1e-6)


def _nearest(similarities: Floats, count: int) -> Integers:
    return np.argsort(-similarities, axis=1, kind="stable")[:, :count]
