"""The sparse matrix that kernels take, and helpers for arrays of consecutive ranges."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]


class CSR(NamedTuple):
    """A matrix in compressed sparse row form, as in SciPy, which numba can take as an argument.

    Row r has the entries `indptr[r]` up to `indptr[r + 1]`. The number of columns is not stored, so methods that need
    it take a `width`. The dtypes are fixed, so that each kernel compiles once.

    Attributes:
        indptr: Where each row's entries start, and where the last row's end (rows + 1, int64).
        indices: Each entry's column (int32).
        data: Each entry's value (float32).
    """

    indptr: Integers
    indices: NDArray[np.int32]
    data: Floats

    @staticmethod
    def from_scipy(matrix: Any) -> CSR:
        """Convert a SciPy sparse `matrix` of any format and dtype."""
        matrix = matrix.tocsr()
        return CSR(
            np.asarray(matrix.indptr, np.int64),
            np.asarray(matrix.indices, np.int32),
            np.asarray(matrix.data, np.float32),
        )

    @staticmethod
    def empty(height: int) -> CSR:
        """Return a matrix of `height` rows with no entries."""
        return CSR(np.zeros(height + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))

    @staticmethod
    def stack(parts: list[CSR]) -> CSR:
        """Return the rows of all `parts`, of which there must be at least one, in one matrix."""
        return CSR(
            sizes_to_offsets(np.concatenate([part.row_lengths for part in parts])),
            np.concatenate([part.indices for part in parts]),
            np.concatenate([part.data for part in parts]),
        )

    def to_scipy(self, width: int) -> csr_array:
        """Return a SciPy array of `width` columns, which may share this matrix's memory."""
        from scipy.sparse import csr_array  # slow to import, and scoring does without it

        indptr = self.indptr.astype(np.int32) if self.indptr[-1] < 2**31 else self.indptr
        return csr_array((self.data, self.indices, indptr), shape=(self.n_rows, width))

    def to_dense(self, width: int) -> Floats:
        """Return a dense array of rows x `width`."""
        result = np.zeros((self.n_rows, width), np.float32)
        result[self.row_ids, self.indices] = self.data
        return result

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return len(self.indptr) - 1

    @property
    def row_lengths(self) -> Integers:
        """The number of entries in each row."""
        return self.indptr[1:] - self.indptr[:-1]

    @property
    def row_ids(self) -> Integers:
        """The row of each entry."""
        return np.repeat(np.arange(self.n_rows), self.row_lengths)

    @property
    def first_indices(self) -> NDArray[np.int32]:
        """The column of each row's first entry. It means nothing for an empty row."""
        return np.append(self.indices, np.int32(0))[self.indptr[:-1]]

    def row_sums(self) -> NDArray[np.float64]:
        """Return the sum of each row, added up in float64."""
        return _row_sums(self)

    def with_data(self, values: NDArray[Any]) -> CSR:
        """Return a matrix with the same entries, holding `values` (one per entry)."""
        return CSR(self.indptr, self.indices, np.asarray(values, np.float32))

    def presence(self) -> CSR:
        """Return the matrix with 1 in place of every stored entry."""
        return self.with_data(np.ones(len(self.data)))

    def row_shares(self) -> CSR:
        """Return the matrix with each row divided by its sum. A row of zeros stays zeros."""
        return self.scale_rows(1 / np.maximum(self.row_sums(), 1e-30))

    def scale_rows(self, factors: NDArray[Any]) -> CSR:
        """Return the matrix with row r multiplied by `factors[r]`."""
        return self.with_data(self.data * np.repeat(factors.astype(np.float32), self.row_lengths))

    def where(self, keep: NDArray[np.bool_]) -> CSR:
        """Return the same rows with only the entries marked in `keep` (one flag per entry)."""
        kept = np.flatnonzero(keep)
        return CSR(np.searchsorted(kept, self.indptr), self.indices[kept], self.data[kept])

    def slice_rows(self, first: int, last: int) -> CSR:
        """Return the rows from `first` up to but excluding `last`, without copying their entries."""
        starts = self.indptr[first : last + 1]
        return CSR(starts - starts[0], self.indices[starts[0] : starts[-1]], self.data[starts[0] : starts[-1]])

    def take(self, rows: NDArray[Any]) -> CSR:
        """Return a copy of `rows`, which are indices in any order or a boolean mask."""
        sizes = self.indptr[1:][rows] - self.indptr[:-1][rows]
        entries = concat_ranges(self.indptr[:-1][rows], sizes)
        return CSR(sizes_to_offsets(sizes), self.indices[entries], self.data[entries])


def sizes_to_offsets(sizes: NDArray[Any]) -> Integers:
    """Return where ranges of `sizes` start when laid end to end, and then their total: [2, 3] gives [0, 2, 5]."""
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def concat_ranges(firsts: Integers, sizes: Integers) -> Integers:
    """Concatenate the ranges that begin at `firsts` and have `sizes`: [7, 2] and [2, 3] give [7, 8, 2, 3, 4]."""
    starts = sizes_to_offsets(sizes)
    return np.repeat(firsts - starts[:-1], sizes) + np.arange(starts[-1])


def count_pairs(rows: Integers, columns: NDArray[Any], height: int) -> CSR:
    """Count how often each (row, column) pair occurs.

    Args:
        rows: Each pair's row, below `height`.
        columns: Each pair's column, from 0 to below 2**31.
        height: The number of rows of the result.

    Returns:
        The counts, with each row's columns in ascending order.
    """
    keys = (rows << 32) | columns
    keys.sort()
    is_first = np.ones(len(keys) + 1, np.bool_)
    is_first[1:-1] = keys[1:] != keys[:-1]
    bounds = np.flatnonzero(is_first)
    keys = keys[bounds[:-1]]
    indptr = np.searchsorted(keys, np.arange(height + 1) << 32)
    return CSR(indptr, keys.astype(np.int32), (bounds[1:] - bounds[:-1]).astype(np.float32))


@kernel
def _row_sums(rows: CSR) -> NDArray[np.float64]:
    """Return sums[r] = sum over c of rows[r, c]."""
    sums = np.zeros(len(rows.indptr) - 1)
    for row in range(len(sums)):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            sums[row] += rows.data[entry]
    return sums


@kernel
def matmul(left: CSR, right: CSR, width: int) -> Floats:
    """Multiply two sparse matrices: result[r, c] = sum over i of left[r, i] * right[i, c].

    Args:
        left: R x N.
        right: N x `width`.
        width: The number of columns of `right`.

    Returns:
        The dense product, R x `width`.
    """
    result = np.zeros((len(left.indptr) - 1, width), np.float32)
    for row in range(len(result)):
        for entry in range(np.uint64(left.indptr[row]), np.uint64(left.indptr[row + 1])):
            middle = np.uint32(left.indices[entry])
            value = left.data[entry]
            for other in range(np.uint64(right.indptr[middle]), np.uint64(right.indptr[middle + 1])):
                result[row, np.uint32(right.indices[other])] += value * right.data[other]
    return result
