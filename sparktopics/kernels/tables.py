"""A topic model laid out for the E-step: phi in factored form, and what can be computed once per term."""

from typing import NamedTuple

import numpy as np

from sparktopics.kernels.compiling import kernel
from sparktopics.kernels.csr import CSR, Floats

#: A term votes for the topics that hold at least this share of its largest count. A higher share makes voting faster,
#: but a document may then miss a topic in which its terms are minor.
MIN_VOTE_SHARE = 0.1


class LookupTables(NamedTuple):
    """What the E-step reads of a model. phi is never stored whole, but is computed from a sparse and a rank-one part.

        phi[w, k] = counts[w, k] * scale[k] + smoothing[w] * floor[k]

    Attributes:
        counts: Each term's expected tokens in each topic (W x K).
        frequent: A dense copy of the first H rows of `counts`, then a row of zeros ((H + 1) x K, flat).
        votes: Each term's largest values of p(k | w), by which a document's candidate topics are picked (W x K).
        scale: What one counted token adds to phi (K).
        floor: What one unit of smoothing adds to phi (K).
        smoothing: Each term's weight in the smoothing, which keeps phi above zero (W).
        alpha: The prior on a document's topics (K).
        prior_mass: The sum over k of alpha[k] * phi[w, k] (W).
    """

    counts: CSR
    frequent: Floats
    votes: CSR
    scale: Floats
    floor: Floats
    smoothing: Floats
    alpha: Floats
    prior_mass: Floats


@kernel
def tabulate(
    counts: CSR, scale: Floats, floor: Floats, smoothing: Floats, alpha: Floats, dense_terms: int
) -> LookupTables:
    """Build the lookup tables of the model phi[w, k] = counts[w, k] * scale[k] + smoothing[w] * floor[k].

    Args:
        counts: Each term's expected tokens in each topic (W x K).
        scale: What one counted token adds to phi (K).
        floor: What one unit of smoothing adds to phi (K).
        smoothing: Each term's weight in the smoothing (W).
        alpha: The prior on a document's topics (K).
        dense_terms: H, the number of terms that get a dense row. Terms come most frequent first, so the first few
            serve most tokens.

    Returns:
        The arguments, with `frequent`, `votes` and `prior_mass` computed from them.
    """
    n_terms = len(smoothing)
    n_topics = len(alpha)
    frequent = np.zeros((min(n_terms, dense_terms) + 1) * n_topics, np.float32)
    prior_mass = np.zeros(n_terms, np.float32)
    vote_indptr = np.zeros(n_terms + 1, np.int64)
    vote_topics = np.empty(len(counts.indices) + 1, np.int32)
    vote_shares = np.empty(len(counts.indices) + 1, np.float32)
    n_votes = 0
    floor_mass = 0.0
    for k in range(n_topics):
        floor_mass += alpha[k] * floor[k]
    for term in range(n_terms):
        first, last = np.uint64(counts.indptr[term]), np.uint64(counts.indptr[term + 1])
        tokens = largest = mass = np.float32(0)
        for entry in range(first, last):
            topic = np.uint32(counts.indices[entry])
            count = counts.data[entry]
            tokens = tokens + count
            largest = max(largest, count)
            mass = mass + alpha[topic] * scale[topic] * count
            if term < dense_terms:
                frequent[term * n_topics + topic] = count
        prior_mass[term] = mass + smoothing[term] * floor_mass
        for entry in range(first, last):  # every vote is written, and the next overwrites it if it is too small
            vote_topics[n_votes], vote_shares[n_votes] = counts.indices[entry], counts.data[entry] / tokens
            n_votes += counts.data[entry] >= MIN_VOTE_SHARE * largest
        vote_indptr[term + 1] = n_votes
    votes = CSR(vote_indptr, vote_topics[:n_votes], vote_shares[:n_votes])
    return LookupTables(counts, frequent, votes, scale, floor, smoothing, alpha, prior_mass)
