"""The clusters of the paper on semantic zones, on examples small enough to work out on paper."""

import numpy as np
import pytest
from corpora import inferred_batch
from samples import GAMMA

from sparktopics.stages.clusters.by_zones import NO_OWNER, ZoneClusters, mutual_action, treat
from sparktopics.topics.kmeans import euclidean_kmeans, nearest_by_distance


@pytest.mark.parametrize(
    ("treatment", "expected"),
    [
        ("none", [[0.5, 1, 4.5], [2, 2, 2]]),
        ("row-range", [[0, 0.125, 1], [0, 0, 0]]),
        ("binary", [[0, 1, 1], [1, 1, 1]]),
        ("cap", [[0.5, 1, 1], [1, 1, 1]]),
    ],
)
def test_treatments(treatment, expected):
    assert treat(np.array([[0.5, 1, 4.5], [2, 2, 2]], np.float32), treatment).tolist() == expected


def test_k_means_is_euclidean():
    points = np.array([[1, 1], [2, 2], [10, 10], [12, 12]], np.float32)  # all in one direction
    centres = euclidean_kmeans(points, np.array([0, 1]))
    assert sorted(centres.tolist()) == [[1.5, 1.5], [11, 11]]
    assert nearest_by_distance(points, centres)[1].tolist() == [0.5, 0.5, 2, 2]


def test_mutual_action_goes_by_proportions_and_keeps_ties():
    holds = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 0], [0, 1, 0]], bool)
    # The second topic is held by 2 of the first cluster's 5 and by the second's only one, so the second owns it.
    # The fourth document follows it; the third has a topic of each cluster, and the fifth none, so they stay.
    moves = mutual_action(holds, np.array([0, 0, 0, 0, 0, 1]), 2)
    assert moves.owners.tolist() == [[0, 1, NO_OWNER]]
    assert moves.clusters.tolist() == [0, 0, 0, 1, 0, 1]


@pytest.mark.parametrize(("owners", "expected"), [([], [0, 1, 0]), ([[1, 0]], [1, 0, 1])])
def test_a_new_document_takes_the_nearest_centre_and_then_the_same_moves(owners, expected):
    centres = np.array([[1, 0.5], [0.25, 1]], np.float32)
    clusters = ZoneClusters(GAMMA, "cap", centres, np.array(owners), np.zeros((2, 3), np.float32))
    tokens = [[50, 3, 0], [0, 0, 3], [0, 3, 0.3]]
    assert clusters.assign(inferred_batch(tokens, tokens)).tolist() == expected
