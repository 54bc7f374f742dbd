"""The variational E-step of Blei, Ng and Jordan (2003), which `lda-vb` uses.

A document's topics have the variational posterior Dirichlet(alpha + m), where m[k] is its expected tokens in topic k.
Each step shares out a token of term w, and then renews m:

    gamma[w, k] ∝ phi[w, k] * exp(digamma(alpha[k] + m[k]))
    m[k] = sum over w of n[w] * gamma[w, k]

That is PLSA's step with other weights for the topics, so `kernels.document` does the work. Every topic is a candidate
here, and a topic's slot is its index. The steps raise the document's evidence lower bound, "the bound" below.

The symbols are this package's. The paper writes beta for our phi, phi for our gamma, and gamma for our alpha + m.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.compiling import helper, kernel
from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.kernels.document import Scratch, allocate_scratch, drop_negligible, load_document, share_tokens
from sparktopics.kernels.simd import WIDTH
from sparktopics.kernels.tables import LookupTables

#: Statistics are whole numbers of units, of which a token has this many, so that their sums are exact. That is fine
#: enough for the M-step to raise the bound.
UNIT = 4096


class VariationalFitConstants(NamedTuple):
    """The numbers of the variational E-step that no setting changes."""

    #: gamma is fixed at zero for a topic with fewer expected tokens. The bound holds for any gamma: a higher number
    #: makes steps faster, and the bound looser.
    negligible: float = 1e-3
    #: The steps that a document takes from its m of the previous round. More raise that fit's bound, and cost time.
    resumed_steps: int = 3


VARIATIONAL_FIT = VariationalFitConstants()


class VBParams(NamedTuple):
    """When the fit of a document ends.

    Attributes:
        steps: The most steps to take.
        tolerance: The fit ends once a step moves no more than this share of the tokens between topics.
    """

    steps: int
    tolerance: float


class _StepInputs(NamedTuple):
    """What the latest step started from, which `share_tokens` overwrites in the scratch arrays."""

    tokens: Floats  # by topic: m
    weights: Floats  # by topic: exp(digamma(alpha + m)), up to a common factor


@helper
def _step(n_chunks: int, n_live: int, alpha: Floats, work: Scratch, inputs: _StepInputs) -> float:
    """Take one step, and return the tokens that moved: half the sum over k of the change in m[k]."""
    # digamma(x) = digamma(x + 3) - 1/x - 1/(x+1) - 1/(x+2), and exp(digamma(z + 1/2)) is a short series in z.
    # The first loop leaves the sum of those three fractions in `inputs.weights`. The second takes the smallest such
    # sum from each, so that the weights cannot all underflow.
    one = np.float32(1)
    smallest = np.float32(1e30)
    for i in range(n_live):
        k = np.uint32(work.live[i])
        inputs.tokens[k], x = work.tokens[k], alpha[k] + work.tokens[k]
        inputs.weights[k] = one / x + (x + x + np.float32(3)) / ((x + one) * (x + one + one))
        smallest = min(smallest, inputs.weights[k])
    for i in range(n_live):
        k = np.uint32(work.live[i])
        z = alpha[k] + work.tokens[k] + np.float32(2.5)
        series = z + (np.float32(1 / 24) - np.float32(37 / 5760) / (z * z)) / z
        work.tokens[k] = inputs.weights[k] = series * np.exp(max(smallest - inputs.weights[k], np.float32(-30)))
    share_tokens(n_chunks, len(alpha), n_live, 0.0, 0.0, 0.0, work)
    moved = 0.0
    for i in range(n_live):
        moved += abs(work.tokens[work.live[i]] - inputs.tokens[work.live[i]])
    return moved / 2


@helper
def _fit_afresh(
    bags: CSR, document: int, tables: LookupTables, params: VBParams, work: Scratch, inputs: _StepInputs
) -> tuple[int, int]:
    """Fit a document from m[k] = its length / K. Return the number of chunks, and of topics left in `work.live`."""
    n_live = len(tables.alpha)
    length = 0.0
    for entry in range(bags.indptr[document], bags.indptr[document + 1]):
        length += bags.data[entry]
    for k in range(n_live):
        work.topic[k] = k
        work.tokens[k] = length / n_live
    n_chunks = load_document(bags, document, tables, n_live, 0.0, work)
    for step in range(params.steps):
        if step > 0:
            n_live = drop_negligible(n_live, VARIATIONAL_FIT.negligible, work)
        if _step(n_chunks, n_live, tables.alpha, work, inputs) <= params.tolerance * length:
            break
    return n_chunks, (n_live if length else 0)


@helper
def _bound(n_terms: int, n_live: int, alpha: Floats, work: Scratch, inputs: _StepInputs) -> float:
    """Return the bound after a step, less lgamma(sum of alpha) - lgamma(sum of alpha + m), which no step changes.

    bound = sum over w of n[w] * ln(sum over k of phi[w, k] * weights[k])
          + sum over k of (lgamma(alpha[k] + m[k]) - lgamma(alpha[k]) - m[k] * ln(weights[k]))
    """
    bound = 0.0
    for j in range(n_terms):
        bound -= np.float64(work.term_count[j]) * np.log(work.inverse_mass[j])
    for i in range(n_live):
        k = work.live[i]
        tokens = np.float64(work.tokens[k])
        prior = np.float64(alpha[k])
        bound += math.lgamma(prior + tokens) - math.lgamma(prior) - tokens * np.log(inputs.weights[k])
    return bound


@helper
def _restore(topics: NDArray[np.int32], tokens: Floats, first: int, last: int, work: Scratch) -> int:
    """Set the live topics and their m from the entries `first` up to `last`, and return their number."""
    for entry in range(first, last):
        work.live[entry - first], work.tokens[topics[entry]] = topics[entry], tokens[entry]
    return last - first


@helper
def _save(n_live: int, work: Scratch, topics: NDArray[np.int32], tokens: Floats, first: int) -> int:
    """Write the live topics and their m to the entries from `first` on, and return where those end."""
    for i in range(n_live):
        topics[first + i], tokens[first + i] = work.live[i], work.tokens[work.live[i]]
    return first + n_live


@helper
def _add_counts(bags: CSR, document: int, n_live: int, work: Scratch, counts: Integers) -> None:
    """Add n[w] * gamma[w, k] of the document that is fitted in `work` to `counts` (W x K), in units."""
    first = bags.indptr[document]
    for j in range(bags.indptr[document + 1] - first):
        term = np.uint32(bags.indices[first + j])
        units = work.term_count[j] * np.float32(UNIT)
        base = (j - j % WIDTH) * (counts.shape[1] + 1) + j % WIDTH  # of the term's lane in slot 0
        for i in range(n_live):
            k = np.uint32(work.live[i])
            counts[term, k] += np.int64(work.gamma[np.uint64(base + k * WIDTH)] * units + np.float32(0.5))


@kernel
def fit_documents(
    bags: CSR, previous: CSR, tables: LookupTables, params: VBParams, counts: Integers
) -> tuple[CSR, NDArray[np.float64]]:
    """Fit each document by the module's formula, and add its expected counts to the statistics.

    A fresh fit can leave a poor optimum, but may end lower than the previous round did. So a document also goes on from
    its previous m, where it has one, and keeps the fit with the higher bound.

    Args:
        bags: The documents, D x W.
        previous: m from the previous round, D x K. A row may be empty.
        tables: The model.
        params: When a fresh fit ends.
        counts: W x K, to which n[d, w] * gamma[w, k] is added in units of 1/`UNIT`. For inference, pass an array with
            no rows.

    Returns:
        m (D x K), and each document's bound (D) without the terms that only its length and alpha decide. The bounds are
        zero if `counts` has no rows.
    """
    n_documents = len(bags.indptr) - 1
    n_topics = len(tables.alpha)
    work = allocate_scratch(bags, n_topics, n_topics)
    inputs = _StepInputs(np.zeros(n_topics, np.float32), np.zeros(n_topics, np.float32))
    bounds = np.zeros(n_documents)
    indptr = np.zeros(n_documents + 1, np.int64)
    topics = np.empty(n_topics, np.int32)
    tokens = np.empty(n_topics, np.float32)
    for document in range(n_documents):
        first = indptr[document]
        n_terms = bags.indptr[document + 1] - bags.indptr[document]
        if first + n_topics > len(topics):  # double the room for the result
            topics = np.concatenate((topics, topics))
            tokens = np.concatenate((tokens, tokens))
        n_chunks, n_live = _fit_afresh(bags, document, tables, params, work, inputs)
        previous_first, previous_last = previous.indptr[document], previous.indptr[document + 1]
        if previous_last > previous_first:
            fresh_bound = _bound(n_terms, n_live, tables.alpha, work, inputs)
            last = _save(n_live, work, topics, tokens, first)
            n_live = _restore(previous.indices, previous.data, previous_first, previous_last, work)
            for _ in range(VARIATIONAL_FIT.resumed_steps):
                _step(n_chunks, n_live, tables.alpha, work, inputs)
            if _bound(n_terms, n_live, tables.alpha, work, inputs) < fresh_bound:
                n_live = _restore(topics, tokens, first, last, work)
                _step(n_chunks, n_live, tables.alpha, work, inputs)  # only m was saved, so gamma is computed again
        indptr[document + 1] = _save(n_live, work, topics, tokens, first)
        if len(counts):
            bounds[document] = _bound(n_terms, n_live, tables.alpha, work, inputs)
            _add_counts(bags, document, n_live, work, counts)
    return CSR(indptr, topics[: indptr[-1]].copy(), tokens[: indptr[-1]].copy()), bounds
