"""The E-step over a block of documents: statistics for training, mixtures for inference."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Integers
from sparktopics.kernels.document import (
    MOST_TOPICS,
    TERMS_PER_CANDIDATE,
    EStepParams,
    Scratch,
    fit,
    gather,
    scratch_for,
    step,
)
from sparktopics.kernels.simd import WIDTH, load, lowest_bit, reaching_one, spread, store, total
from sparktopics.kernels.tables import LookupTables

#: Statistics are whole numbers of 1/UNIT token. Their sums are exact, so no order of adding can change them.
UNIT = 64


class Accumulators(NamedTuple):
    """Where the E-step adds its statistics, in UNITs."""

    frequent: Integers  # H x K: tokens of the first H terms that a topic won by its weight in the document
    rare: Integers  # rows of (term, topic, tokens): the same for the other terms
    by_prior: Integers  # W: tokens that the prior won; the M-step shares them among the topics
    draws: Integers  # K: draws of the topic from the prior (a Chinese restaurant's tables), beyond `by_prior`


@helper
def _add_document(
    bags: CSR,
    document: int,
    tables: LookupTables,
    slots: int,
    alive: int,
    work: Scratch,
    tally: Accumulators,
    filled: int,
) -> int:
    first, size = bags.indptr[document], bags.indptr[document + 1] - bags.indptr[document]
    for j in range(size):
        units = work.weight[j] * work.prior_mass[j] * work.inverse[j] * UNIT
        tally.by_prior[np.uint32(bags.indices[first + j])] += np.int64(units + 0.5)
    for i in range(alive):
        slot = work.live[i]
        k, by_prior = np.uint32(work.topic[slot]), spread(0)
        for j in range(0, size, WIDTH):
            at, weight = j * (slots + 1) + slot * WIDTH, load(work.weight, j)
            prior = load(work.phi, at) * spread(work.alpha[slot]) * load(work.inverse, j)
            by_prior += prior * weight
            units = (load(work.gamma, at) - prior) * weight * spread(UNIT) + spread(0.5)
            store(work.sums, 0, units)
            lanes = reaching_one(units)
            while lanes:
                lane = np.uint64(lowest_bit(lanes))
                lanes &= lanes - 1
                term, won = np.uint32(bags.indices[np.uint64(first + j) + lane]), np.int64(work.sums[lane])
                if term < len(tally.frequent):
                    tally.frequent[term, k] += won
                else:
                    tally.rare[filled, 0], tally.rare[filled, 1], tally.rare[filled, 2] = term, k, won
                    filled += 1
        tokens, alpha = work.tokens[slot], tables.alpha[k]
        if tokens > 1e-3:
            # E[alpha * (digamma(n + alpha) - digamma(alpha))] for a Poisson n, with digamma(x) near ln(x - 1/2)
            present = 1 - np.exp(-tokens)
            draws = present * (1 + alpha * np.log((tokens / present + alpha - 0.5) / (alpha + 0.5)))
            tally.draws[k] += np.int64((draws - total(by_prior)) * UNIT + 0.5)
    return filled


@kernel
def add_statistics(
    bags: CSR, start: int, tables: LookupTables, rule: EStepParams, tally: Accumulators, filled: int
) -> tuple[int, int]:
    """Add the documents from `start` on, up to one that might overfill `tally.rare`.

    Its first `filled` rows are taken. Returns that document, and how many rows are taken then.
    """
    most = min(len(tables.alpha), MOST_TOPICS)
    work = scratch_for(bags, len(tables.alpha), most)
    for document in range(start, len(bags.indptr) - 1):
        size = bags.indptr[document + 1] - bags.indptr[document]
        if filled + size * most > len(tally.rare):
            return document, filled
        slots, alive = fit(bags, document, tables, rule, work)
        filled = _add_document(bags, document, tables, slots, alive, work, tally, filled)
    return len(bags.indptr) - 1, filled


@kernel
def infer(bags: CSR, tables: LookupTables, rule: EStepParams) -> CSR:
    """Each document's expected tokens per topic (D x K)."""
    documents, topics = len(bags.indptr) - 1, len(tables.alpha)
    work, starts = scratch_for(bags, topics, min(topics, MOST_TOPICS)), np.zeros(documents + 1, np.int64)
    room = documents * min(rule.candidates, topics) + len(bags.indices) // TERMS_PER_CANDIDATE
    columns, values, filled = np.empty(room, np.int32), np.empty(room, np.float32), 0
    for document in range(documents):
        _, alive = fit(bags, document, tables, rule, work)
        for i in range(alive):
            columns[filled], values[filled] = work.topic[work.live[i]], work.tokens[work.live[i]]
            filled += 1
        starts[document + 1] = filled
    return CSR(starts, columns[:filled], values[:filled])


@kernel
def log_likelihoods(bags: CSR, inferred: CSR, tables: LookupTables) -> NDArray[np.float64]:
    """Each document's sum of ln p(w | d) over its tokens, where p(k | d) ∝ inferred[d, k] + alpha[k]."""
    result, most, concentration = np.zeros(len(bags.indptr) - 1), 0, 0.0
    for document in range(len(result)):
        most = max(most, inferred.indptr[document + 1] - inferred.indptr[document])
    work = scratch_for(bags, len(tables.alpha), most)
    for alpha in tables.alpha:
        concentration += alpha
    for document in range(len(result)):
        first, slots = inferred.indptr[document], inferred.indptr[document + 1] - inferred.indptr[document]
        tokens = concentration
        for slot in range(slots):
            work.topic[slot], work.tokens[slot] = inferred.indices[first + slot], inferred.data[first + slot]
            tokens += work.tokens[slot]
        step(gather(bags, document, tables, slots, 1.0, work), slots, slots, 0.0, 0.0, 0.0, work)
        for j in range(bags.indptr[document + 1] - bags.indptr[document]):
            result[document] -= work.weight[j] * np.log(work.inverse[j] * tokens)
    return result
