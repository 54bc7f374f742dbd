"""Keeping, for each term, the lowest keys of the texts that have it."""

from sparktopics.kernels.compiling import kernel
from sparktopics.kernels.csr import CSR, Integers


@kernel
def add_witnesses(bags: CSR, keys: Integers, lowest: Integers) -> None:
    """Enter each document's key (D) under its terms in `lowest` (W x N), whose rows stay distinct and ascending."""
    last = lowest.shape[1] - 1
    for row, key in enumerate(keys):
        for term in bags.indices[bags.indptr[row] : bags.indptr[row + 1]]:
            if key < lowest[term, last]:
                place = 0
                while lowest[term, place] < key:
                    place += 1
                if lowest[term, place] != key:
                    for later in range(last, place, -1):
                        lowest[term, later] = lowest[term, later - 1]
                    lowest[term, place] = key
