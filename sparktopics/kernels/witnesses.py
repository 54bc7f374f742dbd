"""Collecting a term's witnesses: a few of the documents that contain it, which are chosen by their keys.

Keeping the lowest keys gives the same witnesses however the documents are ordered or partitioned.
"""

from sparktopics.kernels.compiling import kernel
from sparktopics.kernels.csr import CSR, Integers


@kernel
def add_witnesses(bags: CSR, keys: Integers, lowest: Integers) -> None:
    """Update `lowest[w]` to the N lowest distinct values among itself and the keys of the documents that have term w.

    Args:
        bags: The documents, D x W.
        keys: Each document's key (D).
        lowest: W x N, changed in place. Each row ascends, and is padded with a value above every key.
    """
    last = lowest.shape[1] - 1
    for row, key in enumerate(keys):
        for term in bags.indices[bags.indptr[row] : bags.indptr[row + 1]]:
            if key < lowest[term, last]:
                position = 0
                while lowest[term, position] < key:
                    position += 1
                if lowest[term, position] != key:
                    for later in range(last, position, -1):
                        lowest[term, later] = lowest[term, later - 1]
                    lowest[term, position] = key
