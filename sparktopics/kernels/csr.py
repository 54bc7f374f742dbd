"""The sparse matrix that kernels take."""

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
    """Compressed sparse rows. One set of dtypes serves every kernel, so that each compiles once."""

    indptr: Integers
    indices: NDArray[np.int32]
    data: Floats

    @staticmethod
    def from_scipy(matrix: Any) -> CSR:
        """From any SciPy sparse matrix."""
        matrix = matrix.tocsr()
        return CSR(
            np.asarray(matrix.indptr, np.int64),
            np.asarray(matrix.indices, np.int32),
            np.asarray(matrix.data, np.float32),
        )

    @staticmethod
    def empty(height: int) -> CSR:
        return CSR(np.zeros(height + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))

    @staticmethod
    def stack(parts: list[CSR]) -> CSR:
        starts = offsets_of(np.concatenate([part.row_lengths for part in parts]))
        return CSR(starts, np.concatenate([p.indices for p in parts]), np.concatenate([p.data for p in parts]))

    def to_scipy(self, width: int) -> csr_array:
        from scipy.sparse import csr_array  # slow to import, and scoring does without it

        starts = self.indptr.astype(np.int32) if self.indptr[-1] < 2**31 else self.indptr
        return csr_array((self.data, self.indices, starts), shape=(self.n_rows, width))

    def to_dense(self, width: int) -> Floats:
        result = np.zeros((self.n_rows, width), np.float32)
        result[self.row_ids, self.indices] = self.data
        return result

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    @property
    def row_lengths(self) -> Integers:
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
        return _row_sums(self)

    def with_data(self, values: NDArray[Any]) -> CSR:
        return CSR(self.indptr, self.indices, np.asarray(values, np.float32))

    def scale_rows(self, factors: NDArray[Any]) -> CSR:
        """Each row times its factor."""
        return self.with_data(self.data * np.repeat(factors.astype(np.float32), self.row_lengths))

    def where(self, keep: NDArray[np.bool_]) -> CSR:
        """Only the entries marked in `keep`."""
        kept = np.flatnonzero(keep)
        return CSR(np.searchsorted(kept, self.indptr), self.indices[kept], self.data[kept])

    def slice_rows(self, first: int, last: int) -> CSR:
        """Rows `first` up to `last`, without copying their entries."""
        starts = self.indptr[first : last + 1]
        return CSR(starts - starts[0], self.indices[starts[0] : starts[-1]], self.data[starts[0] : starts[-1]])

    def take(self, rows: NDArray[Any]) -> CSR:
        sizes = self.indptr[1:][rows] - self.indptr[:-1][rows]
        entries = concat_ranges(self.indptr[:-1][rows], sizes)
        return CSR(offsets_of(sizes), self.indices[entries], self.data[entries])


def offsets_of(sizes: NDArray[Any]) -> Integers:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def concat_ranges(firsts: Integers, sizes: Integers) -> Integers:
    """The ranges `first` up to `first + size`, end to end."""
    starts = offsets_of(sizes)
    return np.repeat(firsts - starts[:-1], sizes) + np.arange(starts[-1])


def count_pairs(rows: Integers, columns: NDArray[Any], height: int) -> CSR:
    """How often each (row, column) occurs, with each row's columns in ascending order."""
    keys = (rows << 32) | columns
    keys.sort()
    is_first = np.ones(len(keys) + 1, np.bool_)
    is_first[1:-1] = keys[1:] != keys[:-1]
    bounds = np.flatnonzero(is_first)
    keys = keys[bounds[:-1]]
    starts = np.searchsorted(keys, np.arange(height + 1) << 32)
    return CSR(starts, keys.astype(np.int32), (bounds[1:] - bounds[:-1]).astype(np.float32))


@kernel
def _row_sums(rows: CSR) -> NDArray[np.float64]:
    sums = np.zeros(len(rows.indptr) - 1)
    for row in range(len(sums)):
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            sums[row] += rows.data[entry]
    return sums


@kernel
def matmul(left: CSR, right: CSR, width: int) -> Floats:
    """left @ right, dense."""
    result = np.zeros((len(left.indptr) - 1, width), np.float32)
    for row in range(len(result)):
        for entry in range(np.uint64(left.indptr[row]), np.uint64(left.indptr[row + 1])):
            middle, value = np.uint32(left.indices[entry]), left.data[entry]
            for other in range(np.uint64(right.indptr[middle]), np.uint64(right.indptr[middle + 1])):
                result[row, np.uint32(right.indices[other])] += value * right.data[other]
    return result
