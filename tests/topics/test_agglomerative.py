from itertools import combinations

import numpy as np
import pytest

from sparktopics.topics.agglomerative import merge_to, merges


def test_merges_match_a_search_of_every_pair():
    sums = np.random.default_rng(0).random((15, 6)) ** 4
    groups = [[index] for index in range(15)]

    def loss_of(pair):
        first, second = (sums[group].sum(0) for group in pair)
        return np.linalg.norm(first) + np.linalg.norm(second) - np.linalg.norm(first + second)

    for labels, loss in merges(sums @ sums.T):
        first, second = min(combinations(groups, 2), key=loss_of)
        groups = [group for group in groups if group not in (first, second)] + [sorted(first + second)]
        assert loss == pytest.approx(loss_of((first, second)))
        assert sorted(np.flatnonzero(labels == label).tolist() for label in range(len(groups))) == sorted(groups)
    assert len(groups) == 1


def test_groups_of_different_families_are_never_merged():
    sums = np.array([[1, 0], [1, 0], [0, 1], [0, 1]])
    assert merge_to(sums @ sums.T, 2, families=np.array([0, 1, 0, 1])).tolist() == [0, 1, 0, 1]
