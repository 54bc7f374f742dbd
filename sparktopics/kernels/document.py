"""Fitting one document: the heart of the E-step.

With m[k] the document's expected tokens in topic k, a token of term w is shared among the topics as

    gamma[w, k] ∝ phi[w, k] * m[k]  +  phi[w, k] * alpha[k]

The first summand matters only for the few topics that the document uses, so only those are visited. The second does
not depend on the document: its sum over all topics is tabulated per term. So a token's cost hardly grows with K.
`EStepParams` adjusts the formula for each model.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats
from sparktopics.kernels.simd import WIDTH, larger, load, pick, spread, store, total
from sparktopics.kernels.tables import LookupTables

#: The most topics that one document can use.
MOST_TOPICS = 128
#: A document is offered one more candidate topic for this many distinct terms.
TERMS_PER_CANDIDATE = 16
#: Taking a document's own counts out of phi leaves at least this share of it.
LEAST_LEFT = 0.05


class EStepParams(NamedTuple):
    """How a document is fitted. With the last four at zero, a step is PLSA's."""

    steps: int
    candidates: int  # topics offered to the shortest document
    negligible: float  # a topic with fewer expected tokens is dropped
    prior: float  # times alpha
    leave_out: float  # times the token's own share, taken from m, as in CVB0 (Asuncion et al., 2009)
    sparsity: float  # tokens taken from every m[k], so that weak topics fade
    own_counts: float  # times the document's own counts, taken from the topic's in the first summand


class Scratch(NamedTuple):
    """One document's state. A slot holds a candidate topic; a chunk is WIDTH of the document's terms."""

    votes: Floats  # by topic
    slot_of: NDArray[np.int32]  # by topic
    topic: NDArray[np.int32]  # by slot
    tokens: Floats  # m, by slot
    alpha: Floats  # by slot
    scale: Floats  # by slot
    live: NDArray[np.int32]  # the slots not dropped yet
    row: NDArray[np.int32]  # by lane
    sums: Floats  # by live slot and lane
    phi: Floats  # by chunk, slot and lane
    gamma: Floats  # by chunk, slot and lane
    weight: Floats  # the term's count, by chunk and lane
    prior_mass: Floats  # by chunk and lane
    inverse: Floats  # gamma's normaliser, by chunk and lane


@kernel
def _aligned(size: int) -> Floats:
    """Zeros that start on a cache line."""
    spare = np.zeros(size + WIDTH, np.float32)
    skip = (-np.int64(spare.ctypes.data) // 4) % WIDTH
    return spare[skip : skip + size]


@kernel
def scratch_for(bags: CSR, topics: int, most_slots: int) -> Scratch:
    terms, slots = WIDTH, most_slots + 1
    for document in range(len(bags.indptr) - 1):
        terms = max(terms, bags.indptr[document + 1] - bags.indptr[document] + WIDTH)
    return Scratch(
        _aligned(topics),
        np.zeros(topics, np.int32),
        np.zeros(slots, np.int32),
        _aligned(slots),
        _aligned(slots),
        _aligned(slots),
        np.zeros(slots, np.int32),
        np.zeros(WIDTH, np.int32),
        _aligned(slots * WIDTH),
        _aligned(slots * terms),
        _aligned(slots * terms),
        _aligned(terms),
        _aligned(terms),
        _aligned(terms),
    )


@helper
def _nominate(bags: CSR, document: int, tables: LookupTables, candidates: int, work: Scratch) -> int:
    """Give slots to the topics that the document's terms vote for most. Returns their number."""
    votes, starts, topics, shares = work.votes, tables.votes.indptr, tables.votes.indices, tables.votes.data
    for k in range(len(votes)):
        votes[k] = 0
    first, last = bags.indptr[document], bags.indptr[document + 1]
    for entry in range(first, last):
        term, count = np.uint32(bags.indices[entry]), bags.data[entry]
        for vote in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            votes[np.uint32(topics[vote])] += count * shares[vote]

    low, high = np.float32(0), np.float32(0)
    for k in range(len(votes)):
        high = max(high, votes[k])
    if high == 0 and last > first:  # no topic has these terms yet
        for k in range(len(votes)):
            votes[k], high = tables.alpha[k], max(high, tables.alpha[k])
    room = min(candidates + (last - first) // TERMS_PER_CANDIDATE, MOST_TOPICS)
    for _ in range(12):  # bisect for the lowest bar that lets no more than `room` topics pass
        bar, passing = np.float32(0.75) * low + np.float32(0.25) * high, np.int32(0)
        for k in range(len(votes)):
            passing = np.int32(passing + (votes[k] > bar))
        low, high = (bar, high) if passing > room else (low, bar)
    slots = 0
    for k in range(len(votes)):
        work.topic[slots], work.tokens[slots] = k, votes[k]
        slots += (votes[k] >= high) & (votes[k] > 0) & (slots < room)
    return slots


@helper
def gather(bags: CSR, document: int, tables: LookupTables, slots: int, prior: float, work: Scratch) -> int:
    """Copy phi for the document's terms and the topics in `work.topic` into `work`. Returns the number of chunks."""
    first, size = bags.indptr[document], bags.indptr[document + 1] - bags.indptr[document]
    phi, topic, slot_of, frequent, counts = work.phi, work.topic, work.slot_of, tables.frequent, tables.counts
    chunks, topics = (size + WIDTH - 1) // WIDTH, len(slot_of)
    for k in range(topics):
        slot_of[k] = slots  # a spare slot takes the other topics, which saves a branch
    for slot in range(slots):
        k = topic[slot]
        slot_of[k], work.live[slot] = slot, slot
        work.alpha[slot], work.scale[slot] = prior * tables.alpha[k], tables.scale[k]
    for chunk in range(chunks):
        base = chunk * (slots + 1) * WIDTH
        for lane in range(WIDTH):
            j = chunk * WIDTH + lane
            term = np.uint32(bags.indices[first + min(j, size - 1)])
            work.weight[j] = bags.data[first + j] if j < size else 0
            work.prior_mass[j], work.sums[lane] = prior * tables.prior_mass[term], tables.smoothing[term]
            work.row[lane] = min(int(term) * topics, len(frequent) - topics)
        for slot in range(slots):
            store(phi, base + slot * WIDTH, pick(frequent, topic[slot], work.row))
        for lane in range(min(WIDTH, size - chunk * WIDTH)):
            if work.row[lane] == len(frequent) - topics:
                term = np.uint32(bags.indices[first + chunk * WIDTH + lane])
                for entry in range(np.uint64(counts.indptr[term]), np.uint64(counts.indptr[term + 1])):
                    slot = slot_of[np.uint32(counts.indices[entry])]
                    phi[np.uint64(base + slot * WIDTH + lane)] = counts.data[entry]
        smoothing = load(work.sums, 0)
        for slot in range(slots):
            at, floor = base + slot * WIDTH, tables.floor[np.uint32(topic[slot])]
            store(phi, at, load(phi, at) * spread(work.scale[slot]) + smoothing * spread(floor))
            store(work.gamma, at, spread(0))
    return chunks


@helper
def step(
    chunks: int, slots: int, alive: int, leave_out: float, sparsity: float, own_counts: float, work: Scratch
) -> None:
    """Share every token out once more, and total the shares per topic."""
    phi, gamma, live, sums = work.phi, work.gamma, work.live, work.sums
    for i in range(alive):
        store(sums, i * WIDTH, spread(0))
        work.tokens[live[i]] -= sparsity
    for chunk in range(chunks):
        base, weight = chunk * (slots + 1) * WIDTH, load(work.weight, chunk * WIDTH)
        mass, own = load(work.prior_mass, chunk * WIDTH) + spread(1e-30), weight * spread(own_counts)
        for i in range(alive):
            slot = np.uint32(live[i])
            at = base + slot * WIDTH
            likelihood, share = load(phi, at), load(gamma, at)
            other_tokens = larger(spread(work.tokens[slot]) - spread(leave_out) * share, spread(0))
            elsewhere = larger(likelihood - own * share * spread(work.scale[slot]), likelihood * spread(LEAST_LEFT))
            pull = elsewhere * other_tokens
            mass += pull
            store(gamma, at, pull + likelihood * spread(work.alpha[slot]))
        inverse = spread(1) / mass
        store(work.inverse, chunk * WIDTH, inverse)
        for i in range(alive):
            at = base + np.uint32(live[i]) * WIDTH
            share = load(gamma, at) * inverse
            store(gamma, at, share)
            store(sums, i * WIDTH, load(sums, i * WIDTH) + share * weight)
    for i in range(alive):
        work.tokens[live[i]] = total(load(sums, i * WIDTH))


@helper
def drop_negligible(alive: int, negligible: float, work: Scratch) -> int:
    heaviest, kept = np.float32(0), 0
    for i in range(alive):
        heaviest = max(heaviest, work.tokens[work.live[i]])
    bar = min(negligible, 0.1 * heaviest)
    for i in range(alive):
        slot = work.live[i]
        work.live[kept] = slot
        kept += work.tokens[slot] >= bar
    return kept


@helper
def fit(bags: CSR, document: int, tables: LookupTables, rule: EStepParams, work: Scratch) -> tuple[int, int]:
    """Returns the number of slots, and how many of them are left in `work.live`."""
    alive = slots = _nominate(bags, document, tables, rule.candidates, work)
    chunks = gather(bags, document, tables, slots, rule.prior, work)
    for done in range(rule.steps):
        if done:
            alive = drop_negligible(alive, rule.negligible, work)
        step(chunks, slots, alive, rule.leave_out, rule.sparsity if done else 0.0, rule.own_counts, work)
    return slots, alive
