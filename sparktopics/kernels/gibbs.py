"""Collapsed Gibbs sampling (Griffiths and Steyvers, 2004). With a token taken out of the counts, it draws its topic by

p(k) ∝ (n[w, k] + beta) * (n[d, k] + alpha[k]) / (n[k] + W * beta)
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.rng import STRIDE, Keys, mixed, uniform
from sparktopics.kernels.simd import WIDTH, load, prefetch, spread, store, total

#: The topic of a token that has not been drawn yet, and is in no count.
UNDRAWN = -1

#: Each token's topic, in the order of its bag's entries.
Assignments = NDArray[np.int16]


class GibbsParams(NamedTuple):
    """What a round of sampling does."""

    number: int
    averaged: int  # the last so many give the statistics


class GibbsCounts(NamedTuple):
    """The counts that tokens are drawn against. Sampling changes the first two."""

    by_term: Floats  # n[w, k], flat, with K padded to a multiple of WIDTH
    by_topic: NDArray[np.float64]  # n[k] + W * beta
    beta: float
    alpha: Floats  # K


@helper
def _other_topic(rest: Any, old: Any, counts: Floats, row: Any, beta: Any, factors: Floats, lanes: Floats) -> Any:
    """The topic at which the weights add up to `rest`: first its lane, then its place there. `old` has no weight."""
    lane, passed, before = 0, np.float32(0), np.float32(0)
    for i in range(WIDTH - 1):
        passed += lanes[i]
        lane, before = lane + (passed <= rest), passed if passed <= rest else before
    for k in range(np.uint64(lane), np.uint64(len(factors)), np.uint64(WIDTH)):
        weight = (counts[np.uint64(row) + k] + beta) * factors[k]
        before += weight
        if before > rest and weight > 0:
            return np.int64(k)
    return max(old, 0)  # rounding has left a sliver


@kernel
def sweep(bags: CSR, keys: Keys, salt: int, assigned: Assignments, urn: GibbsCounts) -> None:
    """Draw every token's topic again, with random numbers that follow from its document's key and `salt`."""
    counts, totals, topics = urn.by_term, urn.by_topic, len(urn.alpha)
    width, beta, token = -(-topics // WIDTH) * WIDTH, np.float32(urn.beta), 0
    in_document, factors, lanes = np.zeros(topics), np.zeros(width, np.float32), np.zeros(WIDTH, np.float32)
    for document in range(len(bags.indptr) - 1):
        first, last, size = bags.indptr[document], bags.indptr[document + 1], 0
        for entry in range(first, last):
            size += int(bags.data[entry])
        for k in range(topics):
            in_document[k] = urn.alpha[k]
        for ahead in range(token, token + size):
            if assigned[ahead] != UNDRAWN:
                in_document[assigned[ahead]] += 1
        for k in range(topics):
            factors[k] = in_document[k] / totals[k]

        key = mixed(keys[document] ^ mixed(np.uint64(salt)))
        for entry in range(first, last):
            row, next_row = (
                np.int64(bags.indices[entry]) * width,
                np.int64(bags.indices[min(entry + 2, last - 1)]) * width,
            )
            for k in range(0, width, WIDTH):
                prefetch(counts, next_row + k)
            for _ in range(int(bags.data[entry])):
                old, key, token = np.int64(assigned[token]), key + STRIDE, token + 1
                weights = spread(0)
                for k in range(0, width, WIDTH):
                    weights += (load(counts, row + k) + spread(beta)) * load(factors, k)
                # Most tokens stay, so nothing is written until one moves: its own topic's weight is put right here.
                counted, staying, at = np.float32(0), np.float32(0), np.uint64(old * (old != UNDRAWN))
                if old != UNDRAWN:
                    count = counts[np.uint64(row) + at]
                    counted = (count + beta) * factors[at]
                    staying = (count - np.float32(1) + beta) * np.float32((in_document[at] - 1) / (totals[at] - 1))
                rest = uniform(key) * (max(total(weights) - counted, np.float32(0)) + staying) - staying
                if rest < 0:
                    continue
                store(lanes, 0, weights)
                if old != UNDRAWN:
                    lanes[at % np.uint64(WIDTH)] -= counted
                    factors[at] = 0
                new = np.uint64(_other_topic(rest, old, counts, row, beta, factors, lanes))
                if old != UNDRAWN:
                    _move(at, -1, row, counts, totals, in_document, factors)
                _move(new, 1, row, counts, totals, in_document, factors)
                assigned[token - 1] = new


@helper
def _move(
    k: np.uint64,
    tokens: int,
    row: Any,
    counts: Floats,
    totals: NDArray[np.float64],
    in_document: NDArray[np.float64],
    factors: Floats,
) -> None:
    counts[np.uint64(row) + k] += np.float32(tokens)
    totals[k] += tokens
    in_document[k] += tokens
    factors[k] = in_document[k] / totals[k]


@kernel
def add_assignments(
    bags: CSR, assigned: Assignments, alpha: Floats, units: int, won: Integers, draws: Integers
) -> None:
    """Add `units` per token to `won` (W x K), and to `draws` (K) per expected table of the Chinese restaurant."""
    in_document, tables, token = np.zeros(len(alpha)), np.zeros(len(alpha)), 0
    for document in range(len(bags.indptr) - 1):
        for entry in range(bags.indptr[document], bags.indptr[document + 1]):
            for _ in range(int(bags.data[entry])):
                k, token = np.uint16(assigned[token]), token + 1
                won[np.uint32(bags.indices[entry]), k] += units
                tables[k] += alpha[k] / (alpha[k] + in_document[k])
                in_document[k] += 1
        for topic in range(len(alpha)):
            draws[topic] += np.int64(tables[topic] * units + 0.5)
            in_document[topic] = tables[topic] = 0
