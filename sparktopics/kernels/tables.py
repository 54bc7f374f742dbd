"""A topic model laid out for the E-step."""

from typing import NamedTuple

import numpy as np

from sparktopics.kernels.compiling import kernel
from sparktopics.kernels.csr import CSR, Floats

#: A term votes for the topics that hold at least this share of its largest count.
LEAST_VOTE = 0.1


class LookupTables(NamedTuple):
    """phi[w, k] = p(w | k) = counts[w, k] * scale[k] + smoothing[w] * floor[k]."""

    counts: CSR  # W x K
    frequent: Floats  # (H + 1) x K, flat: the first H rows of `counts`, then a row of zeros
    votes: CSR  # W x K: the largest p(k | w), from which a document's candidate topics are picked
    scale: Floats  # K
    floor: Floats  # K
    smoothing: Floats  # W
    alpha: Floats  # K
    prior_mass: Floats  # W: sum over k of alpha[k] * phi[w, k]


@kernel
def tabulate(
    counts: CSR, scale: Floats, floor: Floats, smoothing: Floats, alpha: Floats, dense_terms: int
) -> LookupTables:
    """Terms come most frequent first, so the first `dense_terms` of them, H, serve most tokens."""
    terms, topics = len(smoothing), len(alpha)
    frequent, prior_mass = np.zeros((min(terms, dense_terms) + 1) * topics, np.float32), np.zeros(terms, np.float32)
    starts, filled, floor_mass = np.zeros(terms + 1, np.int64), 0, 0.0
    voted, shares = np.empty(len(counts.indices) + 1, np.int32), np.empty(len(counts.indices) + 1, np.float32)
    for k in range(topics):
        floor_mass += alpha[k] * floor[k]
    for term in range(terms):
        first, last = np.uint64(counts.indptr[term]), np.uint64(counts.indptr[term + 1])
        tokens, largest, mass = np.float32(0), np.float32(0), np.float32(0)
        for entry in range(first, last):
            topic, count = np.uint32(counts.indices[entry]), counts.data[entry]
            tokens, largest, mass = tokens + count, max(largest, count), mass + alpha[topic] * scale[topic] * count
            if term < dense_terms:
                frequent[term * topics + topic] = count
        prior_mass[term] = mass + smoothing[term] * floor_mass
        for entry in range(first, last):
            voted[filled], shares[filled] = counts.indices[entry], counts.data[entry] / tokens
            filled += counts.data[entry] >= LEAST_VOTE * largest
        starts[term + 1] = filled
    votes = CSR(starts, voted[:filled], shares[:filled])
    return LookupTables(counts, frequent, votes, scale, floor, smoothing, alpha, prior_mass)
