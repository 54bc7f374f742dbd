"""Exact nearest neighbours, by dot product, among a bounded set of sparse reference vectors."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats
from sparktopics.kernels.rng import Keys

#: A document is a near copy of a reference if their product is within this factor of the reference's product with its
#: own document. A lower factor recognises a text after larger edits, but takes more true neighbours for copies.
NEAR_COPY_RATIO = np.float32(0.7)


@kernel
def most_similar(
    vectors: CSR, keys: Keys, references: CSR, reference_keys: Keys, own_dots: Floats, count: int
) -> tuple[NDArray[np.int32], Floats, NDArray[np.int32]]:
    """Find each document's nearest references, by dot[d, r] = sum over w of vectors[d, w] * references[w, r].

    A document must not be its own neighbour, so its original is passed over. That is the reference with its key.
    Failing that, it is the neighbour whose dot[d, r] / own_dots[r] is closest to 1, if within `NEAR_COPY_RATIO`.

    Args:
        vectors: The documents, D x W.
        keys: A hash of each document's content (D).
        references: The R reference vectors, as columns: W x R.
        reference_keys: A hash of each reference's content (R).
        own_dots: Each reference's product with the document that it was made from (R).
        count: The number of neighbours to find.

    Returns:
        The neighbours (D x `count`), nearest first; their products (D x `count`), which are 0 where there are too few
        neighbours; and each document's original (D), or -1.
    """
    # One more than `count` is kept, as a near copy may be taken out.
    neighbours = np.zeros((len(keys), count + 1), np.int32)
    best_dots = np.zeros((len(keys), count + 1), np.float32)
    dots = np.zeros(len(reference_keys), np.float32)
    originals = np.full(len(keys), -1, np.int32)
    for row in range(len(keys)):
        for entry in range(np.uint64(vectors.indptr[row]), np.uint64(vectors.indptr[row + 1])):
            term = np.uint32(vectors.indices[entry])
            value = vectors.data[entry]
            for other in range(np.uint64(references.indptr[term]), np.uint64(references.indptr[term + 1])):
                dots[np.uint32(references.indices[other])] += value * references.data[other]
        threshold = np.float32(0)
        for reference in range(len(dots)):
            if reference_keys[reference] == keys[row]:
                originals[row] = reference
            elif dots[reference] > threshold:  # insert it in the sorted list
                rank = count
                while rank and best_dots[row, rank - 1] < dots[reference]:
                    best_dots[row, rank] = best_dots[row, rank - 1]
                    neighbours[row, rank] = neighbours[row, rank - 1]
                    rank -= 1
                best_dots[row, rank] = dots[reference]
                neighbours[row, rank] = reference
                threshold = best_dots[row, count]
        if originals[row] < 0:
            originals[row] = _pop_near_copy(neighbours[row], best_dots[row], own_dots)
        dots[:] = 0
    return neighbours[:, :count].copy(), best_dots[:, :count].copy(), originals


@helper
def _pop_near_copy(neighbours: NDArray[np.int32], best_dots: Floats, own_dots: Floats) -> int:
    """Remove from one document's neighbours the reference that it nearly copies, and return that, or -1."""
    chosen = -1
    closest = NEAR_COPY_RATIO
    for rank in range(len(best_dots)):
        if best_dots[rank] > 0:
            ratio = best_dots[rank] / own_dots[neighbours[rank]]
            if min(ratio, 1 / ratio) > closest:
                chosen = rank
                closest = min(ratio, 1 / ratio)
    if chosen < 0:
        return -1
    original = neighbours[chosen]
    for rank in range(chosen, len(best_dots) - 1):
        best_dots[rank] = best_dots[rank + 1]
        neighbours[rank] = neighbours[rank + 1]
    return original
