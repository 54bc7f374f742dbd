"""Random numbers that follow from a key, so that a retried task draws the same ones."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats

#: A key's stream is mixed(key + STRIDE), mixed(key + 2 * STRIDE) and so on, as in SplitMix64.
STRIDE = np.uint64(0x9E3779B97F4A7C15)

Keys = NDArray[np.uint64]


@helper
def mixed(key: np.uint64) -> np.uint64:
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@helper
def uniform(key: np.uint64) -> np.float32:
    """From 0 to below 1."""
    return np.float32(np.int32(mixed(key) >> np.uint64(40))) * np.float32(2.0**-24)


@kernel
def content_keys(bags: CSR) -> Keys:
    """A hash of each document's content."""
    keys = np.zeros(len(bags.indptr) - 1, np.uint64)
    for row in range(len(keys)):
        for entry in range(bags.indptr[row], bags.indptr[row + 1]):
            keys[row] = mixed(mixed(keys[row] + np.uint64(bags.indices[entry]) + STRIDE) + np.uint64(bags.data[entry]))
    return keys


@kernel
def split_in_half(bags: CSR, seed: int) -> Floats:
    """How many of each entry's tokens win the toss of a coin. The key is the document's content, not its place."""
    heads = np.zeros(len(bags.data), np.float32)
    for document, content in enumerate(content_keys(bags)):
        key = content ^ mixed(np.uint64(seed))
        for entry in range(bags.indptr[document], bags.indptr[document + 1]):
            for _ in range(int(bags.data[entry])):
                key += STRIDE
                heads[entry] += uniform(key) < 0.5
    return heads
