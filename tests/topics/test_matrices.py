import numpy as np
from scipy import sparse

from sparktopics.topics.matrices import gram_matrix, row_shares


def test_row_shares_sum_to_one_except_in_a_row_of_zeros():
    assert row_shares(np.array([[1.0, 3.0], [0.0, 0.0]])).tolist() == [[0.25, 0.75], [0, 0]]


def test_the_gram_matrix_of_thin_and_full_rows_matches_numpy():
    rng = np.random.default_rng(0)
    fill = np.repeat([0.9, 0.02], 20)[:, None]
    columns = rng.random((40, 64)) * (rng.random((40, 64)) < fill)
    np.testing.assert_allclose(gram_matrix(sparse.csr_array(columns)), columns.T @ columns)
