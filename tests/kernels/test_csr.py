import numpy as np
from corpora import rows_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sparktopics.kernels.csr import CSR, count_pairs, matmul

matrices = arrays(np.float32, (6, 6), elements=st.sampled_from([0, 1, 2.5]))


@given(matrices, matrices)
def test_operations_match_numpy(left, right):
    rows = rows_of(left)
    order = np.array([4, 4, 0, 5])
    np.testing.assert_array_equal(matmul(rows, rows_of(right), 6), left @ right)
    np.testing.assert_array_equal(rows.row_sums(), left.sum(1))
    np.testing.assert_array_equal(rows.take(order).to_dense(6), left[order])
    np.testing.assert_array_equal(rows.slice_rows(2, 5).to_dense(6), left[2:5])
    np.testing.assert_array_equal(rows.where(rows.data > 1).to_dense(6), left * (left > 1))
    np.testing.assert_array_equal(rows.scale_rows(right[0]).to_dense(6), left * right[0][:, None])
    np.testing.assert_array_equal(CSR.stack([rows, rows_of(right)]).to_scipy(6).toarray(), np.vstack([left, right]))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4))))
def test_count_pairs(pairs):
    rows, columns = np.array(pairs, np.int64).reshape(-1, 2).T
    expected = np.zeros((4, 5))
    np.add.at(expected, (rows, columns), 1)
    np.testing.assert_array_equal(count_pairs(rows, columns, 4).to_dense(5), expected)
