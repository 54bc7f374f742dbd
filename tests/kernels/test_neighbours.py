import numpy as np
from corpora import rows_of
from hypothesis import given
from hypothesis import strategies as st

from sparktopics.kernels.chance import keys_of
from sparktopics.kernels.neighbours import most_similar


@given(st.integers(0, 10_000), st.integers(1, 40), st.integers(1, 12))
def test_the_most_similar_match_numpy_and_are_no_copies(seed, size, count):
    bags = np.random.default_rng(seed).poisson(0.7, (size, 5))
    keys, dots = keys_of(rows_of(bags)), (bags @ bags.T) * (bags[:, None] != bags[None]).any(2)
    places, best = most_similar(rows_of(bags), keys, rows_of(bags.T), keys, count)
    np.testing.assert_array_equal(best, np.pad(-np.sort(-dots), ((0, 0), (0, count)))[:, :count])
    np.testing.assert_array_equal(np.take_along_axis(dots, places, 1)[best > 0], best[best > 0])
