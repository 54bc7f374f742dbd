"""The E-step for a block of documents: statistics for training, topics for inference, and likelihoods.

`kernels.document` fits each document, and defines slots and chunks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Integers
from sparktopics.kernels.document import (
    DOCUMENT_FIT,
    EStepParams,
    Scratch,
    allocate_scratch,
    fit_document,
    load_document,
    share_tokens,
)
from sparktopics.kernels.simd import WIDTH, load, lowest_set_bit, mask_at_least_one, reduce_add, splat, store
from sparktopics.kernels.tables import LookupTables

#: Statistics are whole numbers of units, of which a token has this many. Their sums are exact, so no order of adding
#: can change them. More units round less, but keep more tiny shares, which makes the statistics denser and slower.
UNIT = 64


class Accumulators(NamedTuple):
    """The arrays to which the E-step adds its statistics, in units of 1/`UNIT`.

    A token's shares are split by gamma's two summands: phi * m is the document's part, and phi * alpha the prior's.

    Attributes:
        frequent: The document's part, for the first H terms (H x K).
        rare: The document's part for the other terms, as rows of (term, topic, units). A pair may recur.
        by_prior: The prior's part, summed over the topics (W). The M-step shares it among them.
        table_counts: How often each topic is expected to have been drawn from the prior, beyond `by_prior` (K).
            These are the table counts of the Chinese restaurant process, from which the M-step learns alpha.
    """

    frequent: Integers
    rare: Integers
    by_prior: Integers
    table_counts: Integers


@helper
def _add_document(
    bags: CSR,
    document: int,
    tables: LookupTables,
    n_slots: int,
    n_live: int,
    work: Scratch,
    totals: Accumulators,
    n_rare: int,
) -> int:
    """Add the document that is fitted in `work` to `totals`. Return the new number of rows in `totals.rare`."""
    first = bags.indptr[document]
    n_terms = bags.indptr[document + 1] - bags.indptr[document]
    for j in range(n_terms):
        units = work.term_count[j] * work.prior_mass[j] * work.inverse_mass[j] * UNIT
        totals.by_prior[np.uint32(bags.indices[first + j])] += np.int64(units + 0.5)
    for i in range(n_live):
        slot = work.live[i]
        k = np.uint32(work.topic[slot])
        by_prior = splat(0)
        for j in range(0, n_terms, WIDTH):
            at = j * (n_slots + 1) + slot * WIDTH
            count = load(work.term_count, j)
            prior_share = load(work.phi, at) * splat(work.alpha[slot]) * load(work.inverse_mass, j)
            by_prior += prior_share * count
            units = (load(work.gamma, at) - prior_share) * count * splat(UNIT) + splat(0.5)
            store(work.sums, 0, units)
            pending = mask_at_least_one(units)  # lanes that round to zero are skipped
            while pending:
                lane = np.uint64(lowest_set_bit(pending))
                pending &= pending - 1
                term = np.uint32(bags.indices[np.uint64(first + j) + lane])
                rounded = np.int64(work.sums[lane])
                if term < len(totals.frequent):
                    totals.frequent[term, k] += rounded
                else:
                    totals.rare[n_rare, 0], totals.rare[n_rare, 1], totals.rare[n_rare, 2] = term, k, rounded
                    n_rare += 1
        tokens = work.tokens[slot]
        alpha = tables.alpha[k]
        if tokens > 1e-3:
            # E[alpha * (digamma(n + alpha) - digamma(alpha))] for a Poisson n, with digamma(x) near ln(x - 1/2)
            p_present = 1 - np.exp(-tokens)
            table_count = p_present * (1 + alpha * np.log((tokens / p_present + alpha - 0.5) / (alpha + 0.5)))
            totals.table_counts[k] += np.int64((table_count - reduce_add(by_prior)) * UNIT + 0.5)
    return n_rare


@kernel
def add_statistics(
    bags: CSR, start: int, tables: LookupTables, params: EStepParams, totals: Accumulators, n_rare: int
) -> tuple[int, int]:
    """Fit documents, and add their expected counts n[d, w] * gamma[w, k] to `totals`.

    It stops before a document that might overfill `totals.rare`. The caller then empties that array, and calls again.

    Args:
        bags: The documents, D x W.
        start: The first document to add.
        tables: The model.
        params: The model's variant of the step.
        totals: Changed in place.
        n_rare: The number of rows of `totals.rare` that are in use.

    Returns:
        The first document that was not added, or D; and the new `n_rare`.
    """
    max_slots = min(len(tables.alpha), DOCUMENT_FIT.max_topics)
    work = allocate_scratch(bags, len(tables.alpha), max_slots)
    for document in range(start, len(bags.indptr) - 1):
        n_terms = bags.indptr[document + 1] - bags.indptr[document]
        if n_rare + n_terms * max_slots > len(totals.rare):
            return document, n_rare
        n_slots, n_live = fit_document(bags, document, tables, params, work)
        n_rare = _add_document(bags, document, tables, n_slots, n_live, work, totals, n_rare)
    return len(bags.indptr) - 1, n_rare


@kernel
def infer(bags: CSR, tables: LookupTables, params: EStepParams) -> CSR:
    """Find each document's expected tokens per topic: m[d, k] = sum over w of n[d, w] * gamma[w, k].

    Args:
        bags: The documents, D x W.
        tables: The model.
        params: The model's variant of the step.

    Returns:
        m, D x K, with entries for the topics that stayed live.
    """
    n_documents = len(bags.indptr) - 1
    n_topics = len(tables.alpha)
    work = allocate_scratch(bags, n_topics, min(n_topics, DOCUMENT_FIT.max_topics))
    max_entries = n_documents * min(params.candidates, n_topics) + len(bags.indices) // DOCUMENT_FIT.terms_per_candidate
    indptr = np.zeros(n_documents + 1, np.int64)
    topics = np.empty(max_entries, np.int32)
    tokens = np.empty(max_entries, np.float32)
    n_entries = 0
    for document in range(n_documents):
        _, n_live = fit_document(bags, document, tables, params, work)
        for i in range(n_live):
            slot = work.live[i]
            topics[n_entries] = work.topic[slot]
            tokens[n_entries] = work.tokens[slot]
            n_entries += 1
        indptr[document + 1] = n_entries
    return CSR(indptr, topics[:n_entries], tokens[:n_entries])


@kernel
def log_likelihoods(bags: CSR, inferred: CSR, tables: LookupTables) -> NDArray[np.float64]:
    """Compute each document's log-likelihood under topics that were inferred for it, perhaps from other tokens.

        theta[d, k] ∝ inferred[d, k] + alpha[k]
        result[d] = sum over w of n[d, w] * ln(sum over k of phi[w, k] * theta[d, k])

    Args:
        bags: The tokens to score, D x W.
        inferred: Each document's expected tokens per topic, D x K.
        tables: The model.

    Returns:
        The log-likelihoods (D).
    """
    result = np.zeros(len(bags.indptr) - 1)
    max_slots = 0
    for document in range(len(result)):
        max_slots = max(max_slots, inferred.indptr[document + 1] - inferred.indptr[document])
    work = allocate_scratch(bags, len(tables.alpha), max_slots)
    alpha_sum = 0.0
    for alpha in tables.alpha:
        alpha_sum += alpha
    for document in range(len(result)):
        first = inferred.indptr[document]
        n_slots = inferred.indptr[document + 1] - inferred.indptr[document]
        theta_sum = alpha_sum
        for slot in range(n_slots):
            work.topic[slot], work.tokens[slot] = inferred.indices[first + slot], inferred.data[first + slot]
            theta_sum += work.tokens[slot]
        # In a step with no corrections, the mass that normalises gamma is p(w | d) * theta_sum.
        n_chunks = load_document(bags, document, tables, n_slots, 1.0, work)
        share_tokens(n_chunks, n_slots, n_slots, 0.0, 0.0, 0.0, work)
        for j in range(bags.indptr[document + 1] - bags.indptr[document]):
            result[document] -= work.term_count[j] * np.log(work.inverse_mass[j] * theta_sum)
    return result
