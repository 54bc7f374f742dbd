import numpy as np
import pytest
from scipy import sparse

from sparktopics.kernels.csr import CSR
from sparktopics.topics.kmeans import cluster_points, cluster_vectors, fill_empty_clusters, lloyd
from sparktopics.topics.matrices import normalise_rows

TRUTH = np.repeat(range(4), [200, 100, 60, 50])
POINTS = normalise_rows(np.eye(8)[TRUTH] + np.random.default_rng(0).normal(0, 0.08, (410, 8)))


@pytest.mark.parametrize("seed", range(3))
def test_dense_points_fall_into_their_groups_of_unequal_size(seed):
    groups = cluster_points(POINTS, 4, seed)
    assert len(set(zip(TRUTH, groups, strict=True))) == 4


def test_sparse_vectors_fall_into_their_groups_of_unequal_size():
    vectors = CSR.from_scipy(sparse.csr_array(POINTS.clip(0)))
    groups = cluster_vectors(vectors, width=8, count=4, seed=0)
    assert len(set(zip(TRUTH, groups, strict=True))) == 4


@pytest.mark.parametrize(("max_rounds", "rounds_run"), [(1, 1), (2, 2), (50, 3)])
def test_the_loop_ends_at_its_cap_or_once_no_row_moves(max_rounds, rounds_run):
    assignments = [[0, 1, 1], [0, 0, 1], [0, 0, 1]]
    rounds = []

    def assign(centres):
        rounds.append(centres)
        return np.array(assignments[len(rounds) - 1]), np.ones(3)

    groups = lloyd(None, 2, assign, lambda groups: None, max_rounds)
    assert len(rounds) == rounds_run
    assert groups.tolist() == assignments[rounds_run - 1]


def test_an_empty_group_takes_the_worst_point_that_can_be_spared():
    assert fill_empty_clusters(np.array([0, 1, 1, 1]), np.array([0.0, 0.9, 0.2, 0.8]), 3).tolist() == [0, 1, 2, 1]
