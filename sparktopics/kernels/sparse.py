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


class Rows(NamedTuple):
    """Compressed sparse rows. One set of dtypes serves every kernel, so that each compiles once."""

    starts: Integers
    columns: NDArray[np.int32]
    values: Floats

    @staticmethod
    def of(matrix: Any) -> Rows:
        """From any SciPy sparse matrix."""
        matrix = matrix.tocsr()
        return Rows(
            np.asarray(matrix.indptr, np.int64),
            np.asarray(matrix.indices, np.int32),
            np.asarray(matrix.data, np.float32),
        )

    @staticmethod
    def empty(height: int) -> Rows:
        return Rows(np.zeros(height + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32))

    @staticmethod
    def stack(parts: list[Rows]) -> Rows:
        starts = starts_of(np.concatenate([part.sizes for part in parts]))
        return Rows(starts, np.concatenate([p.columns for p in parts]), np.concatenate([p.values for p in parts]))

    def matrix(self, width: int) -> csr_array:
        from scipy.sparse import csr_array  # slow to import, and scoring does without it

        starts = self.starts.astype(np.int32) if self.starts[-1] < 2**31 else self.starts
        return csr_array((self.values, self.columns, starts), shape=(self.height, width))

    def dense(self, width: int) -> Floats:
        result = np.zeros((self.height, width), np.float32)
        result[self.owners, self.columns] = self.values
        return result

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> Integers:
        return self.starts[1:] - self.starts[:-1]

    @property
    def owners(self) -> Integers:
        """The row of each entry."""
        return np.repeat(np.arange(self.height), self.sizes)

    @property
    def firsts(self) -> NDArray[np.int32]:
        """The column of each row's first entry. It means nothing for an empty row."""
        return np.append(self.columns, np.int32(0))[self.starts[:-1]]

    def sums(self) -> NDArray[np.float64]:
        return _row_sums(self)

    def with_values(self, values: NDArray[Any]) -> Rows:
        return Rows(self.starts, self.columns, np.asarray(values, np.float32))

    def scaled(self, factors: NDArray[Any]) -> Rows:
        """Each row times its factor."""
        return self.with_values(self.values * np.repeat(factors.astype(np.float32), self.sizes))

    def where(self, keep: NDArray[np.bool_]) -> Rows:
        """Only the entries marked in `keep`."""
        kept = np.flatnonzero(keep)
        return Rows(np.searchsorted(kept, self.starts), self.columns[kept], self.values[kept])

    def span(self, first: int, last: int) -> Rows:
        """Rows `first` up to `last`, without copying their entries."""
        starts = self.starts[first : last + 1]
        return Rows(starts - starts[0], self.columns[starts[0] : starts[-1]], self.values[starts[0] : starts[-1]])

    def take(self, rows: NDArray[Any]) -> Rows:
        sizes = self.starts[1:][rows] - self.starts[:-1][rows]
        entries = ranges(self.starts[:-1][rows], sizes)
        return Rows(starts_of(sizes), self.columns[entries], self.values[entries])


def starts_of(sizes: NDArray[Any]) -> Integers:
    starts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def ranges(firsts: Integers, sizes: Integers) -> Integers:
    """The ranges `first` up to `first + size`, end to end."""
    starts = starts_of(sizes)
    return np.repeat(firsts - starts[:-1], sizes) + np.arange(starts[-1])


def count_pairs(rows: Integers, columns: NDArray[Any], height: int) -> Rows:
    """How often each (row, column) occurs, with each row's columns in ascending order."""
    keys = (rows << 32) | columns
    keys.sort()
    is_first = np.ones(len(keys) + 1, np.bool_)
    is_first[1:-1] = keys[1:] != keys[:-1]
    bounds = np.flatnonzero(is_first)
    keys = keys[bounds[:-1]]
    starts = np.searchsorted(keys, np.arange(height + 1) << 32)
    return Rows(starts, keys.astype(np.int32), (bounds[1:] - bounds[:-1]).astype(np.float32))


@kernel
def _row_sums(rows: Rows) -> NDArray[np.float64]:
    sums = np.zeros(len(rows.starts) - 1)
    for row in range(len(sums)):
        for entry in range(rows.starts[row], rows.starts[row + 1]):
            sums[row] += rows.values[entry]
    return sums


@kernel
def product(left: Rows, right: Rows, width: int) -> Floats:
    """left @ right, dense."""
    result = np.zeros((len(left.starts) - 1, width), np.float32)
    for row in range(len(result)):
        for entry in range(np.uint64(left.starts[row]), np.uint64(left.starts[row + 1])):
            middle, value = np.uint32(left.columns[entry]), left.values[entry]
            for other in range(np.uint64(right.starts[middle]), np.uint64(right.starts[middle + 1])):
                result[row, np.uint32(right.columns[other])] += value * right.values[other]
    return result
