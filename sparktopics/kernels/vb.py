"""The variational E-step of Blei, Ng and Jordan (2003).

A document's gamma[k] is alpha[k] + m[k], its expected tokens in the topic. A step shares each token out as

    q(k | w) ∝ phi[w, k] * exp(digamma(gamma[k]))

which is PLSA's step with other weights for the topics.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.document import Scratch, drop_negligible, gather, scratch_for, step
from sparktopics.kernels.simd import WIDTH
from sparktopics.kernels.tables import LookupTables

#: Statistics are whole numbers of 1/UNIT token: fine enough for the M-step to raise the bound.
UNIT = 4096
#: q(k) is fixed at zero for a topic with fewer expected tokens. The bound holds for any q.
NEGLIGIBLE = 1e-3
_RESUMED_STEPS = 3


class VBParams(NamedTuple):
    """How far a document's bound is climbed."""

    steps: int
    tolerance: float  # it ends once a step moves less than this share of the tokens


class _Notes(NamedTuple):
    """By topic, from before the last step."""

    tokens: Floats
    weights: Floats


@helper
def _step(chunks: int, alive: int, alpha: Floats, work: Scratch, notes: _Notes) -> float:
    """Returns how many tokens moved. A topic's slot is its number."""
    # digamma(x) = digamma(x + 3) - 1/x - 1/(x+1) - 1/(x+2), and exp(digamma(z + 1/2)) is a short series in z.
    one, least = np.float32(1), np.float32(1e30)
    for i in range(alive):
        k = np.uint32(work.live[i])
        notes.tokens[k], x = work.tokens[k], alpha[k] + work.tokens[k]
        notes.weights[k] = one / x + (x + x + np.float32(3)) / ((x + one) * (x + one + one))
        least = min(least, notes.weights[k])
    for i in range(alive):
        k = np.uint32(work.live[i])
        z = alpha[k] + work.tokens[k] + np.float32(2.5)
        series = z + (np.float32(1 / 24) - np.float32(37 / 5760) / (z * z)) / z
        work.tokens[k] = notes.weights[k] = series * np.exp(max(least - notes.weights[k], np.float32(-30)))
    step(chunks, len(alpha), alive, 0.0, 0.0, 0.0, work)
    moved = 0.0
    for i in range(alive):
        moved += abs(work.tokens[work.live[i]] - notes.tokens[work.live[i]])
    return moved / 2


@helper
def _climb(
    bags: CSR, document: int, tables: LookupTables, ascent: VBParams, work: Scratch, notes: _Notes
) -> tuple[int, int]:
    """From even shares of every topic. Returns the number of chunks, and of topics left in `work.live`."""
    alive, length = len(tables.alpha), 0.0
    for entry in range(bags.indptr[document], bags.indptr[document + 1]):
        length += bags.data[entry]
    for k in range(alive):
        work.topic[k], work.tokens[k] = k, length / alive
    chunks = gather(bags, document, tables, alive, 0.0, work)
    for done in range(ascent.steps):
        if done:
            alive = drop_negligible(alive, NEGLIGIBLE, work)
        if _step(chunks, alive, tables.alpha, work, notes) <= ascent.tolerance * length:
            break
    return chunks, alive if length else 0


@helper
def _bound(size: int, alive: int, alpha: Floats, work: Scratch, notes: _Notes) -> float:
    """The bound after a step, less lgamma(sum of alpha) - lgamma(sum of gamma), which no step changes."""
    bound = 0.0
    for j in range(size):
        bound -= np.float64(work.weight[j]) * np.log(work.inverse[j])
    for i in range(alive):
        k = work.live[i]
        tokens, prior = np.float64(work.tokens[k]), np.float64(alpha[k])
        bound += math.lgamma(prior + tokens) - math.lgamma(prior) - tokens * np.log(notes.weights[k])
    return bound


@helper
def _resume(topics: NDArray[np.int32], tokens: Floats, first: int, last: int, work: Scratch) -> int:
    for entry in range(first, last):
        work.live[entry - first], work.tokens[topics[entry]] = topics[entry], tokens[entry]
    return last - first


@helper
def _write(alive: int, work: Scratch, topics: NDArray[np.int32], tokens: Floats, first: int) -> int:
    for i in range(alive):
        topics[first + i], tokens[first + i] = work.live[i], work.tokens[work.live[i]]
    return first + alive


@kernel
def improve(
    bags: CSR, former: CSR, tables: LookupTables, ascent: VBParams, won: Integers
) -> tuple[CSR, NDArray[np.float64]]:
    """Each document's m (D x K) and bound. Their q are added to `won` (W x K), unless it has no rows.

    A fresh climb can leave a poor optimum, but may end lower than the last round did. So a document also goes on from
    its `former` m, where it has one, and keeps the higher of the two.
    """
    documents, size = len(bags.indptr) - 1, len(tables.alpha)
    work, notes = scratch_for(bags, size, size), _Notes(np.zeros(size, np.float32), np.zeros(size, np.float32))
    starts, bounds = np.zeros(documents + 1, np.int64), np.zeros(documents)
    topics, tokens = np.empty(size, np.int32), np.empty(size, np.float32)
    for document in range(documents):
        first, terms = starts[document], bags.indptr[document + 1] - bags.indptr[document]
        if first + size > len(topics):
            topics, tokens = np.concatenate((topics, topics)), np.concatenate((tokens, tokens))
        chunks, alive = _climb(bags, document, tables, ascent, work, notes)
        if former.indptr[document + 1] > former.indptr[document]:
            fresh, last = _bound(terms, alive, tables.alpha, work, notes), _write(alive, work, topics, tokens, first)
            alive = _resume(former.indices, former.data, former.indptr[document], former.indptr[document + 1], work)
            for _ in range(_RESUMED_STEPS):
                _step(chunks, alive, tables.alpha, work, notes)
            if _bound(terms, alive, tables.alpha, work, notes) < fresh:
                alive = _resume(topics, tokens, first, last, work)
                _step(chunks, alive, tables.alpha, work, notes)
        starts[document + 1] = _write(alive, work, topics, tokens, first)
        if len(won):
            bounds[document] = _bound(terms, alive, tables.alpha, work, notes)
            _add_shares(bags, document, alive, work, won)
    return CSR(starts, topics[: starts[-1]].copy(), tokens[: starts[-1]].copy()), bounds


@helper
def _add_shares(bags: CSR, document: int, alive: int, work: Scratch, won: Integers) -> None:
    first = bags.indptr[document]
    for j in range(bags.indptr[document + 1] - first):
        term, units = np.uint32(bags.indices[first + j]), work.weight[j] * np.float32(UNIT)
        lane = (j - j % WIDTH) * (won.shape[1] + 1) + j % WIDTH
        for i in range(alive):
            k = np.uint32(work.live[i])
            won[term, k] += np.int64(work.gamma[np.uint64(lane + k * WIDTH)] * units + np.float32(0.5))
