"""The rules of the paper on semantic zones, on examples small enough to work out on paper."""

import numpy as np
import pytest
from corpora import reading_of, rows_of

from sparktopics.stages.clusters.by_zones import mutual_action
from sparktopics.stages.zones.gamma import NO_OWNER, Gamma, ZoneClusterRule, ZoneStrayRule, treat
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.kmeans import closest, k_means

GAMMA = Gamma(np.array([0.1, 0.25, 0.5], np.float32), is_low=np.array([True, False, False]))


def test_a_stray_holds_low_topics_only():
    # gamma is [9.6, .75, .5], [9.6, .25, 1], [.1, 10.25, .5] and [.6, .75, .5]: the last holds nothing.
    tokens = [[9.5, 0.5, 0], [9.5, 0, 0.5], [0, 10, 0], [0.5, 0.5, 0]]
    space = TopicCentroids(rows_of(np.eye(len(tokens[0]))), len(tokens[0]))
    scores, is_stray, _ = ZoneStrayRule(GAMMA).judge(reading_of(tokens, tokens), space)
    assert is_stray.tolist() == [True, False, False, False]
    assert scores == pytest.approx([0.95, 0.95, 0, 0.5])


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
    centres = k_means(points, np.array([0, 1]))
    assert sorted(centres.tolist()) == [[1.5, 1.5], [11, 11]]
    assert closest(points, centres)[1].tolist() == [0.5, 0.5, 2, 2]


def test_mutual_action_goes_by_proportions_and_keeps_ties():
    holds = np.array([[1, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 0], [0, 1, 0]], bool)
    # The second topic is held by 2 of the first cluster's 5 and by the second's only one, so the second owns it.
    # The fourth document follows it; the third has a topic of each cluster, and the fifth none, so they stay.
    owners, clusters = mutual_action(holds, np.array([0, 0, 0, 0, 0, 1]), 2)
    assert (owners.tolist(), clusters.tolist()) == ([[0, 1, NO_OWNER]], [0, 0, 0, 1, 0, 1])


def test_a_new_document_takes_the_nearest_centre_and_then_the_same_moves():
    centres, tokens = np.array([[1, 0.5], [0.25, 1]], np.float32), [[50, 3, 0], [0, 0, 3], [0, 3, 0.3]]
    reading, shares = reading_of(tokens, tokens), np.zeros((2, 3), np.float32)
    assert ZoneClusterRule(GAMMA, "cap", centres, [], shares).assign(reading).tolist() == [0, 1, 0]
    assert ZoneClusterRule(GAMMA, "cap", centres, np.array([[1, 0]]), shares).assign(reading).tolist() == [1, 0, 1]
