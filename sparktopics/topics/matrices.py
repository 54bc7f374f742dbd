"""Small operations on dense and SciPy sparse matrices, shared by the topic model and the stages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

#: `gram_matrix` takes a row as dense if more than this share of it is filled. Only speed and rounding depend on it.
_DENSE_ROW_FILL = 1 / 16
#: It makes this many such rows dense at a time, to bound the memory.
_DENSE_ROWS_PER_BATCH = 4096


def group_sums(points: Any, groups: NDArray[Any], count: int) -> Any:
    """Add up the rows of a matrix by group.

    Args:
        points: N x M, sparse or dense.
        groups: N: each row's group, from 0.
        count: The number of groups. One without rows sums to zeros.

    Returns:
        `count` x M, sparse if `points` is.
    """
    cells = (groups.astype(np.int32), np.arange(len(groups), dtype=np.int32))
    membership = sparse.csr_array((np.ones(len(groups), np.float32), cells), (count, len(groups)))
    return membership @ points


def gram_matrix(columns: Any) -> NDArray[np.float64]:
    """Return `columns.T @ columns` (K x K, dense) for a sparse W x K matrix: the dot products of its columns.

    Rows that are nearly full, as those of frequent terms are, take the quicker dense product.
    """
    columns = columns.tocsr()
    is_full = np.diff(columns.indptr) > columns.shape[1] * _DENSE_ROW_FILL
    thin_rows = columns[~is_full]
    full_rows = columns[is_full]
    gram = (thin_rows.T @ thin_rows).toarray().astype(np.float64)
    for first in range(0, full_rows.shape[0], _DENSE_ROWS_PER_BATCH):
        batch = full_rows[first : first + _DENSE_ROWS_PER_BATCH].toarray().astype(np.float64)
        gram += batch.T @ batch
    return gram


def normalise_rows(points: NDArray[Any]) -> NDArray[np.float32]:
    """Scale each row of the dense matrix `points` to unit Euclidean length. A row of zeros stays zeros."""
    return (points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-30)).astype(np.float32)


def row_shares(matrix: NDArray[Any]) -> NDArray[Any]:
    """Divide each row of the dense, non-negative `matrix` by its sum. A row of zeros stays zeros."""
    return matrix / np.maximum(matrix.sum(1, keepdims=True), 1e-30)
