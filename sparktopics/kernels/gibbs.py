"""Collapsed Gibbs sampling (Griffiths and Steyvers, 2004), which `lda-gibbs` uses.

Every token is assigned to one topic. A sweep takes each token out of the counts in turn, and draws its topic again:

    p(k) ∝ (n[w, k] + beta) * (n[d, k] + alpha[k]) / (n[k] + W * beta)

n[w, k], n[d, k] and n[k] count the tokens in topic k: of the term, of the document, and of all. beta is the Dirichlet
prior on a topic's terms. The code calls the right side a topic's weight, and its last two parts the topic's factor.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.rng import STRIDE, Keys, mix64, uniform
from sparktopics.kernels.simd import WIDTH, load, prefetch, reduce_add, splat, store

#: The topic of a token that has not been drawn yet, and is in no count.
UNASSIGNED_TOPIC = -1
#: A term's counts are prefetched this many entries early. More hide a slower memory, but leave more of a document's
#: first terms without a prefetch.
_PREFETCH_DISTANCE = 2

#: Each token's topic, in the order of the bags' entries. An entry with a count of n has n tokens in a row.
Assignments = NDArray[np.int16]


class GibbsParams(NamedTuple):
    """How much sampling one round of training does.

    Attributes:
        number: The number of sweeps.
        averaged: The statistics are the mean of this many of the last sweeps.
    """

    number: int
    averaged: int


class GibbsCounts(NamedTuple):
    """The counts and priors from which topics are drawn. Sampling changes the counts in place.

    Attributes:
        by_term: n[w, k] (W x K, flat), with each row padded with zeros to a multiple of `WIDTH`.
        by_topic: n[k] + W * beta (K).
        beta: The prior on a topic's terms.
        alpha: The prior on a document's topics (K).
    """

    by_term: Floats
    by_topic: NDArray[np.float64]
    beta: float
    alpha: Floats


@helper
def _find_topic(target: Any, old: Any, by_term: Floats, row: Any, beta: Any, factors: Floats, lane_sums: Floats) -> Any:
    """Return the topic at which the running sum of the weights passes `target`. The `old` topic has no weight.

    Topic k lies in lane k % WIDTH. The search finds the lane by `lane_sums`, and then the topic within the lane.
    """
    lane = 0
    running = before = np.float32(0)
    for i in range(WIDTH - 1):
        running += lane_sums[i]
        lane += running <= target
        before = running if running <= target else before
    for k in range(np.uint64(lane), np.uint64(len(factors)), np.uint64(WIDTH)):
        weight = (by_term[np.uint64(row) + k] + beta) * factors[k]
        before += weight
        if before > target and weight > 0:
            return np.int64(k)
    return max(old, 0)  # rounding has left the sum just short of the target


@helper
def _add_tokens(
    k: np.uint64,
    tokens: int,
    row: Any,
    by_term: Floats,
    by_topic: NDArray[np.float64],
    in_document: NDArray[np.float64],
    factors: Floats,
) -> None:
    """Add `tokens`, 1 or -1, to topic k's three counts, and renew its factor. The term's counts start at `row`."""
    by_term[np.uint64(row) + k] += np.float32(tokens)
    by_topic[k] += tokens
    in_document[k] += tokens
    factors[k] = in_document[k] / by_topic[k]


@kernel
def sweep(bags: CSR, keys: Keys, salt: int, assigned: Assignments, counts: GibbsCounts) -> None:
    """Draw every token's topic once, by the module's formula.

    Args:
        bags: Whole counts, D x W.
        keys: The key of each document's random numbers (D).
        salt: Mixed into the keys. Give each sweep another.
        assigned: Each token's topic, or `UNASSIGNED_TOPIC`. Changed in place.
        counts: They must include the tokens that have a topic. Changed in place.
    """
    by_term, by_topic = counts.by_term, counts.by_topic
    n_topics = len(counts.alpha)
    width = -(-n_topics // WIDTH) * WIDTH  # K, rounded up to whole vectors
    beta = np.float32(counts.beta)
    in_document = np.zeros(n_topics)  # n[d, k] + alpha[k]
    factors = np.zeros(width, np.float32)  # in_document / by_topic
    lane_sums = np.zeros(WIDTH, np.float32)
    token = 0
    for document in range(len(bags.indptr) - 1):
        first, last = bags.indptr[document], bags.indptr[document + 1]
        length = 0
        for entry in range(first, last):
            length += int(bags.data[entry])
        for k in range(n_topics):
            in_document[k] = counts.alpha[k]
        for ahead in range(token, token + length):
            if assigned[ahead] != UNASSIGNED_TOPIC:
                in_document[assigned[ahead]] += 1
        for k in range(n_topics):
            factors[k] = in_document[k] / by_topic[k]

        key = mix64(keys[document] ^ mix64(np.uint64(salt)))
        for entry in range(first, last):
            row = np.int64(bags.indices[entry]) * width
            coming_row = np.int64(bags.indices[min(entry + _PREFETCH_DISTANCE, last - 1)]) * width
            for k in range(0, width, WIDTH):
                prefetch(by_term, coming_row + k)
            for _ in range(int(bags.data[entry])):
                old = np.int64(assigned[token])
                key += STRIDE
                token += 1
                weights = splat(0)
                for k in range(0, width, WIDTH):
                    weights += (load(by_term, row + k) + splat(beta)) * load(factors, k)
                # Most tokens stay, so the counts are not touched until one moves. Instead, the old topic's weight with
                # the token still counted (`counted`) is replaced by its weight without it (`staying`).
                counted = staying = np.float32(0)
                at = np.uint64(old * (old != UNASSIGNED_TOPIC))  # the old topic, or 0 if there is none
                if old != UNASSIGNED_TOPIC:
                    count = by_term[np.uint64(row) + at]
                    counted = (count + beta) * factors[at]
                    staying = (count - np.float32(1) + beta) * np.float32((in_document[at] - 1) / (by_topic[at] - 1))
                target = uniform(key) * (max(reduce_add(weights) - counted, np.float32(0)) + staying) - staying
                if target < 0:  # the draw fell on the old topic
                    continue
                store(lane_sums, 0, weights)
                if old != UNASSIGNED_TOPIC:
                    lane_sums[at % np.uint64(WIDTH)] -= counted
                    factors[at] = 0
                new = np.uint64(_find_topic(target, old, by_term, row, beta, factors, lane_sums))
                if old != UNASSIGNED_TOPIC:
                    _add_tokens(at, -1, row, by_term, by_topic, in_document, factors)
                _add_tokens(new, 1, row, by_term, by_topic, in_document, factors)
                assigned[token - 1] = new


@kernel
def add_assignments(
    bags: CSR, assigned: Assignments, alpha: Floats, units: int, counts: Integers, table_counts: Integers
) -> None:
    """Add the state of the sampler to the statistics for the M-step.

        counts[w, k] += units * n[w, k]
        table_counts[k] += units * sum over d, and over i from 0 to n[d, k] - 1, of alpha[k] / (alpha[k] + i)

    Args:
        bags: Whole counts, D x W.
        assigned: Each token's topic. None may be `UNASSIGNED_TOPIC`.
        alpha: The prior on a document's topics (K).
        units: What one token, or one table, adds.
        counts: W x K, changed in place.
        table_counts: K, changed in place: the expected tables of the Chinese restaurant process, from which the M-step
            learns alpha.
    """
    in_document = np.zeros(len(alpha))
    tables = np.zeros(len(alpha))
    token = 0
    for document in range(len(bags.indptr) - 1):
        for entry in range(bags.indptr[document], bags.indptr[document + 1]):
            for _ in range(int(bags.data[entry])):
                k = np.uint16(assigned[token])
                token += 1
                counts[np.uint32(bags.indices[entry]), k] += units
                tables[k] += alpha[k] / (alpha[k] + in_document[k])
                in_document[k] += 1
        for topic in range(len(alpha)):
            table_counts[topic] += np.int64(tables[topic] * units + 0.5)
            in_document[topic] = tables[topic] = 0
