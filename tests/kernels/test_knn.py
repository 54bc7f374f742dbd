import numpy as np
from corpora import rows_of
from hypothesis import given
from hypothesis import strategies as st

from sparktopics.kernels.knn import most_similar
from sparktopics.kernels.rng import content_keys


@given(st.integers(0, 10_000), st.integers(1, 40), st.integers(1, 12))
def test_the_most_similar_match_numpy_and_are_no_copies(seed, size, count):
    bags = np.random.default_rng(seed).poisson(0.7, (size, 5))
    keys = content_keys(rows_of(bags))
    dots = bags @ bags.T
    is_copy = (bags[:, None] == bags[None]).all(2)
    own = (dots.diagonal() + 0.01).astype(np.float32)
    neighbours, best, originals = most_similar(rows_of(bags), keys, rows_of(bags.T), keys, own, count)
    others = dots * ~is_copy
    np.testing.assert_array_equal(best, np.pad(-np.sort(-others), ((0, 0), (0, count)))[:, :count])
    np.testing.assert_array_equal(np.take_along_axis(others, neighbours, 1)[best > 0], best[best > 0])
    assert is_copy[np.arange(size), originals].all()


def test_a_near_copy_is_recognised_and_a_mere_neighbour_is_not():
    references = np.array([[1, 1, 1, 1, 0, 0], [0, 0, 0, 1, 1, 1]])
    vectors = rows_of([[1, 1, 1, 0, 0, 1], [1, 1, 0, 0, 0, 0]])
    keys = np.array([1, 2], np.uint64)
    reference_keys = np.array([3, 4], np.uint64)
    own_dots = np.array([4, 3], np.float32)
    _, best, originals = most_similar(vectors, keys, rows_of(references.T), reference_keys, own_dots, 1)
    assert originals.tolist() == [0, -1]
    assert best.tolist() == [[1], [2]]
