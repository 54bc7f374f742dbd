"""The E-step for one document: sharing its tokens among the topics.

With m[k] the document's expected tokens in topic k, each step shares out a token of term w, and then renews m:

    gamma[w, k] ∝ phi[w, k] * m[k]  +  phi[w, k] * alpha[k]
    m[k] = sum over w of n[w] * gamma[w, k]

The first summand matters only for the few topics that the document uses, so only those are visited. The second does
not depend on the document: its sum over all topics is tabulated per term. So a token's cost hardly grows with K.
`EStepParams` adjusts the formula for each model, and `fit_document` is the entry point.

Terms:
    candidate: A topic that is visited for this document. The document's terms vote for the candidates.
    slot: A candidate's index in the `Scratch` arrays. A slot is live until its topic is dropped as negligible.
    chunk: `WIDTH` consecutive distinct terms of the document, which fill the lanes of one SIMD vector.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats
from sparktopics.kernels.simd import WIDTH, gather, load, maximum, reduce_add, splat, store
from sparktopics.kernels.tables import LookupTables


class DocumentFitConstants(NamedTuple):
    """The numbers of the E-step that all models share."""

    #: The most topics that one document can use. More suit very long, mixed documents, and cost time and memory.
    max_topics: int = 128
    #: A document gets one more candidate for this many distinct terms. Fewer let a long document use more topics, and
    #: make its steps slower.
    terms_per_candidate: int = 16
    #: Rounds of the search for the vote that a candidate needs. More come closer to the allowed number of candidates,
    #: and each costs a pass over all K topics.
    threshold_rounds: int = 12
    #: Taking a document's own counts out of phi leaves at least this share of it. A lower share corrects more fully,
    #: but comes closer to barring a term from the one topic that has it.
    min_phi_share: float = 0.05
    #: A topic with this share of the heaviest topic's tokens is never negligible. A lower share keeps more of a very
    #: short document's topics, for slower steps.
    always_kept_share: float = 0.1


DOCUMENT_FIT = DocumentFitConstants()


class EStepParams(NamedTuple):
    """How one model fits a document. With the last four at zero, a step is PLSA's.

    Attributes:
        steps: How often the tokens are shared out.
        candidates: The number of candidate topics for the shortest document.
        negligible: A topic with fewer expected tokens is dropped between steps.
        prior: The weight of alpha in the second summand.
        leave_out: How much of a token's own share is taken from m. 1 gives CVB0 (Asuncion et al., 2009).
        sparsity: The tokens taken from every m[k] in each step after the first, so that weak topics fade.
        own_counts: How many times the document's own counts are taken from the topic's, in the first summand.
    """

    steps: int
    candidates: int
    negligible: float
    prior: float
    leave_out: float
    sparsity: float
    own_counts: float


class Scratch(NamedTuple):
    """The working arrays for one document, which the next document reuses. All are flat.

    `phi` and `gamma` have a spare slot after the candidates', so with S slots the value for (chunk, slot, lane) is at
    (chunk * (S + 1) + slot) * WIDTH + lane.
    """

    votes: Floats  # by topic: the votes of the document's terms
    topic_slot: NDArray[np.int32]  # by topic: its slot, or the spare one
    topic: NDArray[np.int32]  # by slot
    tokens: Floats  # by slot: m
    alpha: Floats  # by slot: alpha times `EStepParams.prior`
    scale: Floats  # by slot: `LookupTables.scale`
    live: NDArray[np.int32]  # the live slots, at its front
    dense_row: NDArray[np.int32]  # by lane: where the term's row starts in `LookupTables.frequent`
    sums: Floats  # by live slot and lane: partial sums of m. Between steps, its first vector is a temporary.
    phi: Floats  # by chunk, slot and lane
    gamma: Floats  # by chunk, slot and lane
    term_count: Floats  # by chunk and lane: n[w], or 0 past the document's end
    prior_mass: Floats  # by chunk and lane: the second summand, summed over all K topics
    inverse_mass: Floats  # by chunk and lane: 1 over both summands' sum, which normalises gamma


@kernel
def _aligned_zeros(size: int) -> Floats:
    """Return `size` zeros that start on a cache line."""
    padded = np.zeros(size + WIDTH, np.float32)
    skip = (-np.int64(padded.ctypes.data) // 4) % WIDTH
    return padded[skip : skip + size]


@kernel
def allocate_scratch(bags: CSR, n_topics: int, max_slots: int) -> Scratch:
    """Return working arrays for any document of `bags` (D x W), with up to `max_slots` of `n_topics` as candidates."""
    n_terms = WIDTH  # of the longest document, with room to fill its last chunk
    n_slots = max_slots + 1
    for document in range(len(bags.indptr) - 1):
        n_terms = max(n_terms, bags.indptr[document + 1] - bags.indptr[document] + WIDTH)
    return Scratch(
        votes=_aligned_zeros(n_topics),
        topic_slot=np.zeros(n_topics, np.int32),
        topic=np.zeros(n_slots, np.int32),
        tokens=_aligned_zeros(n_slots),
        alpha=_aligned_zeros(n_slots),
        scale=_aligned_zeros(n_slots),
        live=np.zeros(n_slots, np.int32),
        dense_row=np.zeros(WIDTH, np.int32),
        sums=_aligned_zeros(n_slots * WIDTH),
        phi=_aligned_zeros(n_slots * n_terms),
        gamma=_aligned_zeros(n_slots * n_terms),
        term_count=_aligned_zeros(n_terms),
        prior_mass=_aligned_zeros(n_terms),
        inverse_mass=_aligned_zeros(n_terms),
    )


@helper
def _choose_candidates(bags: CSR, document: int, tables: LookupTables, candidates: int, work: Scratch) -> int:
    """Give slots to the topics with the most votes, and return their number.

    votes[k] = sum over w of n[w] * tables.votes[w, k], which is also the first value of m[k].
    """
    votes = work.votes
    vote_indptr, vote_topics, vote_shares = tables.votes.indptr, tables.votes.indices, tables.votes.data
    for k in range(len(votes)):
        votes[k] = 0
    first, last = bags.indptr[document], bags.indptr[document + 1]
    for entry in range(first, last):
        term = np.uint32(bags.indices[entry])
        count = bags.data[entry]
        for vote in range(np.uint64(vote_indptr[term]), np.uint64(vote_indptr[term + 1])):
            votes[np.uint32(vote_topics[vote])] += count * vote_shares[vote]

    low = high = np.float32(0)
    for k in range(len(votes)):
        high = max(high, votes[k])
    if high == 0 and last > first:  # no topic has these terms yet, so the prior votes
        for k in range(len(votes)):
            votes[k], high = tables.alpha[k], max(high, tables.alpha[k])

    # Bisect for the lowest threshold that lets no more than `max_slots` topics pass. Most votes are far below the
    # highest, so the interval is cut at a quarter.
    max_slots = min(candidates + (last - first) // DOCUMENT_FIT.terms_per_candidate, DOCUMENT_FIT.max_topics)
    for _ in range(DOCUMENT_FIT.threshold_rounds):
        threshold = np.float32(0.75) * low + np.float32(0.25) * high
        passing = np.int32(0)
        for k in range(len(votes)):
            passing = np.int32(passing + (votes[k] > threshold))
        low, high = (threshold, high) if passing > max_slots else (low, threshold)

    n_slots = 0
    for k in range(len(votes)):  # every topic is written, and the next overwrites it if it does not pass
        work.topic[n_slots], work.tokens[n_slots] = k, votes[k]
        n_slots += (votes[k] >= high) & (votes[k] > 0) & (n_slots < max_slots)
    return n_slots


@helper
def load_document(bags: CSR, document: int, tables: LookupTables, n_slots: int, prior: float, work: Scratch) -> int:
    """Compute phi for a document's terms and candidates, make all slots live, and set gamma to zero.

        phi[w, k] = counts[w, k] * scale[k] + smoothing[w] * floor[k]

    Args:
        bags: The documents, D x W.
        document: The row of `bags` to load.
        tables: The model.
        n_slots: The number of candidates, which the caller has written to `work.topic`.
        prior: The weight of alpha.
        work: Receives all that `share_tokens` reads, except m.

    Returns:
        The number of chunks.
    """
    first = bags.indptr[document]
    n_terms = bags.indptr[document + 1] - bags.indptr[document]
    phi, topic, topic_slot = work.phi, work.topic, work.topic_slot
    frequent, counts = tables.frequent, tables.counts
    n_chunks = (n_terms + WIDTH - 1) // WIDTH
    n_topics = len(topic_slot)
    zero_row = len(frequent) - n_topics
    for k in range(n_topics):
        topic_slot[k] = n_slots  # the spare slot takes the other topics, which saves a branch
    for slot in range(n_slots):
        k = topic[slot]
        topic_slot[k] = slot
        work.live[slot] = slot
        work.alpha[slot] = prior * tables.alpha[k]
        work.scale[slot] = tables.scale[k]
    for chunk in range(n_chunks):
        base = chunk * (n_slots + 1) * WIDTH
        for lane in range(WIDTH):
            j = chunk * WIDTH + lane
            term = np.uint32(bags.indices[first + min(j, n_terms - 1)])
            work.term_count[j] = bags.data[first + j] if j < n_terms else 0
            work.prior_mass[j] = prior * tables.prior_mass[term]
            work.sums[lane] = tables.smoothing[term]
            work.dense_row[lane] = min(int(term) * n_topics, zero_row)
        # Frequent terms' counts come from the dense table. Rare terms get zeros there, and then their sparse rows.
        for slot in range(n_slots):
            store(phi, base + slot * WIDTH, gather(frequent, topic[slot], work.dense_row))
        for lane in range(min(WIDTH, n_terms - chunk * WIDTH)):
            if work.dense_row[lane] == zero_row:
                term = np.uint32(bags.indices[first + chunk * WIDTH + lane])
                for entry in range(np.uint64(counts.indptr[term]), np.uint64(counts.indptr[term + 1])):
                    slot = topic_slot[np.uint32(counts.indices[entry])]
                    phi[np.uint64(base + slot * WIDTH + lane)] = counts.data[entry]
        smoothing = load(work.sums, 0)
        for slot in range(n_slots):
            at = base + slot * WIDTH
            floor = tables.floor[np.uint32(topic[slot])]
            store(phi, at, load(phi, at) * splat(work.scale[slot]) + smoothing * splat(floor))
            store(work.gamma, at, splat(0))
    return n_chunks


@helper
def share_tokens(
    n_chunks: int, n_slots: int, n_live: int, leave_out: float, sparsity: float, own_counts: float, work: Scratch
) -> None:
    """Take one step: share every token among the live topics, and total the shares per topic.

        other_tokens[w, k] = max(m[k] - sparsity - leave_out * gamma[w, k], 0)
        other_phi[w, k] = max(phi[w, k] - own_counts * n[w] * gamma[w, k] * scale[k], min_phi_share * phi[w, k])
        pull[w, k] = other_phi[w, k] * other_tokens[w, k]
        gamma[w, k] = (pull[w, k] + phi[w, k] * alpha[k]) / (prior_mass[w] + sum over k of pull[w, k])
        m[k] = sum over w of n[w] * gamma[w, k]

    Args:
        n_chunks: The number of chunks that `load_document` returned.
        n_slots: The number of slots that it was given.
        n_live: The number of live slots.
        leave_out: How much of a token's own share is taken from m.
        sparsity: The tokens taken from every m[k].
        own_counts: How many times the document's own counts are taken out of phi.
        work: The loaded document. Its `gamma`, `tokens` and `inverse_mass` are renewed.
    """
    phi, gamma, live, sums = work.phi, work.gamma, work.live, work.sums
    for i in range(n_live):
        store(sums, i * WIDTH, splat(0))
        work.tokens[live[i]] -= sparsity
    for chunk in range(n_chunks):
        base = chunk * (n_slots + 1) * WIDTH
        count = load(work.term_count, chunk * WIDTH)
        mass = load(work.prior_mass, chunk * WIDTH) + splat(1e-30)
        own = count * splat(own_counts)
        for i in range(n_live):
            slot = np.uint32(live[i])
            at = base + slot * WIDTH
            likelihood = load(phi, at)
            share = load(gamma, at)
            other_tokens = maximum(splat(work.tokens[slot]) - splat(leave_out) * share, splat(0))
            other_phi = maximum(
                likelihood - own * share * splat(work.scale[slot]), likelihood * splat(DOCUMENT_FIT.min_phi_share)
            )
            pull = other_phi * other_tokens
            mass += pull
            store(gamma, at, pull + likelihood * splat(work.alpha[slot]))
        inverse_mass = splat(1) / mass
        store(work.inverse_mass, chunk * WIDTH, inverse_mass)
        for i in range(n_live):
            at = base + np.uint32(live[i]) * WIDTH
            share = load(gamma, at) * inverse_mass
            store(gamma, at, share)
            store(sums, i * WIDTH, load(sums, i * WIDTH) + share * count)
    for i in range(n_live):
        work.tokens[live[i]] = reduce_add(load(sums, i * WIDTH))


@helper
def drop_negligible(n_live: int, negligible: float, work: Scratch) -> int:
    """Drop from the `n_live` slots in `work.live` those with too few tokens, and return how many are left.

    A slot stays if m[k] >= min(negligible, always_kept_share * the largest m).
    """
    heaviest = np.float32(0)
    for i in range(n_live):
        heaviest = max(heaviest, work.tokens[work.live[i]])
    threshold = min(negligible, DOCUMENT_FIT.always_kept_share * heaviest)
    n_kept = 0
    for i in range(n_live):
        slot = work.live[i]
        work.live[n_kept] = slot
        n_kept += work.tokens[slot] >= threshold
    return n_kept


@helper
def fit_document(bags: CSR, document: int, tables: LookupTables, params: EStepParams, work: Scratch) -> tuple[int, int]:
    """Choose a document's candidate topics, and share its tokens among them `params.steps` times.

    Args:
        bags: The documents, D x W.
        document: The row of `bags` to fit.
        tables: The model.
        params: The model's variant of the step.
        work: Receives the result: m in `tokens`, and `gamma`, for the slots in `live`.

    Returns:
        The number of slots, and how many of them are still live.
    """
    n_slots = _choose_candidates(bags, document, tables, params.candidates, work)
    n_live = n_slots
    n_chunks = load_document(bags, document, tables, n_slots, params.prior, work)
    for step in range(params.steps):
        if step > 0:
            n_live = drop_negligible(n_live, params.negligible, work)
        sparsity = params.sparsity if step > 0 else 0.0
        share_tokens(n_chunks, n_slots, n_live, params.leave_out, sparsity, params.own_counts, work)
    return n_slots, n_live
