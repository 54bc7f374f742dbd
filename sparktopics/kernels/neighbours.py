"""Exact nearest neighbours among a bounded set of sparse vectors."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.chance import Keys
from sparktopics.kernels.compiling import kernel
from sparktopics.kernels.sparse import Floats, Rows


@kernel
def most_similar(
    vectors: Rows, keys: Keys, others: Rows, other_keys: Keys, count: int
) -> tuple[NDArray[np.int32], Floats]:
    """For each vector, the `count` columns of `others` (W x R) with the largest dot products, and those, falling.

    A column with the vector's own key is passed over. Places that stay empty have a product of 0.
    """
    found, best = np.zeros((len(keys), count), np.int32), np.zeros((len(keys), count), np.float32)
    dots = np.zeros(len(other_keys), np.float32)
    for row in range(len(keys)):
        for entry in range(np.uint64(vectors.starts[row]), np.uint64(vectors.starts[row + 1])):
            term, value = np.uint32(vectors.columns[entry]), vectors.values[entry]
            for other in range(np.uint64(others.starts[term]), np.uint64(others.starts[term + 1])):
                dots[np.uint32(others.columns[other])] += value * others.values[other]
        bar = np.float32(0)
        for column in range(len(dots)):
            if dots[column] > bar and other_keys[column] != keys[row]:
                place = count - 1
                while place and best[row, place - 1] < dots[column]:
                    best[row, place], found[row, place] = best[row, place - 1], found[row, place - 1]
                    place -= 1
                best[row, place], found[row, place] = dots[column], column
                bar = best[row, count - 1]
        dots[:] = 0
    return found, best
