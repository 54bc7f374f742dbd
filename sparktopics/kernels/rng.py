"""Hashes and random numbers that depend only on a 64-bit key, so that a retried task draws the same ones.

The generator is SplitMix64. It has no hidden state: the stream of a key is `mix64(key + STRIDE)`,
`mix64(key + 2 * STRIDE)` and so on.
"""

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats

#: SplitMix64's increment: 2**64 divided by the golden ratio. It is odd, so it also serves as a multiplier in hashes.
STRIDE = np.uint64(0x9E3779B97F4A7C15)

Keys = NDArray[np.uint64]


@helper
def mix64(key: np.uint64) -> np.uint64:
    """Scramble `key` with SplitMix64's finaliser, so that every bit of the result depends on every bit of it."""
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@helper
def uniform(key: np.uint64) -> np.float32:
    """Return the random number of `key`, from 0 to below 1: the top 24 bits of `mix64(key)`, over 2**24."""
    return np.float32(np.int32(mix64(key) >> np.uint64(40))) * np.float32(2.0**-24)


@kernel
def content_keys(bags: CSR) -> Keys:
    """Return a hash (D) of the terms and counts of each document in `bags` (D x W). Equal bags have equal keys."""
    keys = np.zeros(len(bags.indptr) - 1, np.uint64)
    for row in range(len(keys)):
        for entry in range(bags.indptr[row], bags.indptr[row + 1]):
            keys[row] = mix64(mix64(keys[row] + np.uint64(bags.indices[entry]) + STRIDE) + np.uint64(bags.data[entry]))
    return keys


@kernel
def split_in_half(bags: CSR, seed: int) -> Floats:
    """Toss a coin for every token, to split each document into two random halves.

    The tosses depend on a document's content, not its position, so it splits alike in any partition.

    Args:
        bags: Whole counts, D x W.
        seed: Chooses the tosses.

    Returns:
        For each entry of `bags`, its tokens in the first half: a draw from Binomial(n[d, w], 1/2).
    """
    heads = np.zeros(len(bags.data), np.float32)
    for document, content in enumerate(content_keys(bags)):
        key = content ^ mix64(np.uint64(seed))
        for entry in range(bags.indptr[document], bags.indptr[document + 1]):
            for _ in range(int(bags.data[entry])):
                key += STRIDE
                heads[entry] += uniform(key) < 0.5
    return heads
