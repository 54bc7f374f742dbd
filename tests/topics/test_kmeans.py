from itertools import combinations

import numpy as np
import pytest

from sparktopics.topics.kmeans import cluster_points, fill_empty_clusters, merge_to, merges, normalise_rows


def test_merges_match_a_search_of_every_pair():
    sums = np.random.default_rng(0).random((15, 6)) ** 4
    groups = [[i] for i in range(15)]

    def loss(pair):
        a, b = (sums[group].sum(0) for group in pair)
        return np.linalg.norm(a) + np.linalg.norm(b) - np.linalg.norm(a + b)

    for labels, lost in merges(sums @ sums.T):
        a, b = min(combinations(groups, 2), key=loss)
        groups = [group for group in groups if group not in (a, b)] + [sorted(a + b)]
        assert lost == pytest.approx(loss((a, b)))
        assert sorted(np.flatnonzero(labels == label).tolist() for label in range(len(groups))) == sorted(groups)
    assert len(groups) == 1


def test_families_are_never_merged():
    sums = np.array([[1, 0], [1, 0], [0, 1], [0, 1]])
    assert merge_to(sums @ sums.T, 2, families=np.array([0, 1, 0, 1])).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize("seed", range(3))
def test_k_means_finds_groups_of_unequal_size(seed):
    truth = np.repeat(range(4), [200, 100, 60, 50])
    points = normalise_rows(np.eye(8)[truth] + np.random.default_rng(0).normal(0, 0.08, (410, 8)))
    assert len(set(zip(truth, cluster_points(points, 4, seed), strict=True))) == 4


def test_an_empty_group_takes_the_worst_point_that_can_be_spared():
    assert fill_empty_clusters(np.array([0, 1, 1, 1]), np.array([0.0, 0.9, 0.2, 0.8]), 3).tolist() == [0, 1, 2, 1]
