"""Exact nearest neighbours among a bounded set of sparse vectors."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats
from sparktopics.kernels.rng import Keys

#: A text with small edits keeps at least this share of its product with its own column.
NEAR_COPY = np.float32(0.7)


@kernel
def most_similar(
    vectors: CSR, keys: Keys, others: CSR, other_keys: Keys, own_dots: Floats, count: int
) -> tuple[NDArray[np.int32], Floats, NDArray[np.int32]]:
    """For each vector, the `count` columns of `others` (W x R) with the largest dot products, and those, falling.

    Places that stay empty have a product of 0. The vector's original is passed over, and is the third result, or -1.
    That is the column with its key; failing that, the one whose product is closest to that column's product with its
    own document (`own_dots`, R), if they are within a factor of NEAR_COPY.
    """
    found, best = np.zeros((len(keys), count + 1), np.int32), np.zeros((len(keys), count + 1), np.float32)
    dots, originals = np.zeros(len(other_keys), np.float32), np.full(len(keys), -1, np.int32)
    for row in range(len(keys)):
        for entry in range(np.uint64(vectors.indptr[row]), np.uint64(vectors.indptr[row + 1])):
            term, value = np.uint32(vectors.indices[entry]), vectors.data[entry]
            for other in range(np.uint64(others.indptr[term]), np.uint64(others.indptr[term + 1])):
                dots[np.uint32(others.indices[other])] += value * others.data[other]
        bar = np.float32(0)
        for column in range(len(dots)):
            if other_keys[column] == keys[row]:
                originals[row] = column
            elif dots[column] > bar:
                place = count
                while place and best[row, place - 1] < dots[column]:
                    best[row, place], found[row, place] = best[row, place - 1], found[row, place - 1]
                    place -= 1
                best[row, place], found[row, place] = dots[column], column
                bar = best[row, count]
        if originals[row] < 0:
            originals[row] = _take_near_copy(found[row], best[row], own_dots)
        dots[:] = 0
    return found[:, :count].copy(), best[:, :count].copy(), originals


@helper
def _take_near_copy(found: NDArray[np.int32], best: Floats, own_dots: Floats) -> int:
    """Its column, which is taken out of the list; or -1."""
    chosen, closest = -1, NEAR_COPY
    for place in range(len(best)):
        if best[place] > 0:
            ratio = best[place] / own_dots[found[place]]
            if min(ratio, 1 / ratio) > closest:
                chosen, closest = place, min(ratio, 1 / ratio)
    if chosen < 0:
        return -1
    column = found[chosen]
    for place in range(chosen, len(best) - 1):
        best[place], found[place] = best[place + 1], found[place + 1]
    return column
