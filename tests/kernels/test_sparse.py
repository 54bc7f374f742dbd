import numpy as np
from corpora import rows_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sparktopics.kernels.sparse import Rows, count_pairs, product

matrices = arrays(np.float32, (6, 6), elements=st.sampled_from([0, 1, 2.5]))


@given(matrices, matrices)
def test_operations_match_numpy(left, right):
    rows, order = rows_of(left), np.array([4, 4, 0, 5])
    np.testing.assert_array_equal(product(rows, rows_of(right), 6), left @ right)
    np.testing.assert_array_equal(rows.sums(), left.sum(1))
    np.testing.assert_array_equal(rows.take(order).dense(6), left[order])
    np.testing.assert_array_equal(rows.span(2, 5).dense(6), left[2:5])
    np.testing.assert_array_equal(rows.where(rows.values > 1).dense(6), left * (left > 1))
    np.testing.assert_array_equal(rows.scaled(right[0]).dense(6), left * right[0][:, None])
    np.testing.assert_array_equal(Rows.stack([rows, rows_of(right)]).matrix(6).toarray(), np.vstack([left, right]))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4))))
def test_count_pairs(pairs):
    rows, columns = np.array(pairs, np.int64).reshape(-1, 2).T
    expected = np.zeros((4, 5))
    np.add.at(expected, (rows, columns), 1)
    np.testing.assert_array_equal(count_pairs(rows, columns, 4).dense(5), expected)
