from typing import NamedTuple

import numpy as np
import pytest
from corpora import rows_of, topics_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sparktopics.kernels import estep
from sparktopics.kernels.document import DOCUMENT_FIT, EStepParams
from sparktopics.kernels.tables import MIN_VOTE_SHARE, tabulate

PLSA = EStepParams(steps=5, candidates=64, negligible=0.0, prior=0.0, leave_out=0.0, sparsity=0.0, own_counts=0.0)
CVB0 = PLSA._replace(prior=1.0, leave_out=1.0)
TRAINING = CVB0._replace(sparsity=0.7, own_counts=2.0)
EACH_MODEL = pytest.mark.parametrize("params", [PLSA, CVB0, TRAINING], ids=["plsa", "cvb0", "training"])


class Fit(NamedTuple):
    tokens: np.ndarray  # K
    by_document: np.ndarray  # W x K
    by_prior: np.ndarray  # W


class Statistics(NamedTuple):
    by_document: np.ndarray  # W x K
    by_prior: np.ndarray  # W
    calls: int


def example(terms=70, topics=19, documents=12, seed=0):
    rng = np.random.default_rng(seed)
    counts = rng.gamma(1, 20, (terms, topics)) * (rng.random((terms, topics)) < 0.4)
    counts[:, 0] += 1
    bags = rng.poisson(rng.random((documents, 1)) * 2, (documents, terms))
    bags[3] = 0
    return topics_of(counts, rng.random(topics) * 0.3 + 0.01), bags


def lookup_tables(topics, dense_terms=30):
    return tabulate(topics.counts, *topics.factors(), topics.smoothing, topics.alpha, dense_terms)


def numpy_fit(bag, topics, params):
    """The formula of `kernels.document` on dense float64 arrays."""
    counts = topics.counts.to_dense(len(topics))
    phi = topics.weights().astype(float)
    scale, _ = topics.factors()
    votes = counts / counts.sum(1, keepdims=True) * (counts >= MIN_VOTE_SHARE * counts.max(1, keepdims=True))
    tokens = bag @ votes
    alpha = params.prior * topics.alpha
    gamma = np.zeros_like(phi)
    is_candidate = tokens > 0
    for step in range(params.steps):
        other_tokens = np.maximum(tokens - (params.sparsity if step else 0) - params.leave_out * gamma, 0)
        other_phi = np.maximum(phi - params.own_counts * bag[:, None] * gamma * scale, DOCUMENT_FIT.min_phi_share * phi)
        pull = other_phi * other_tokens * is_candidate
        mass = (pull + phi * alpha).sum(1, keepdims=True) + 1e-30
        gamma = (pull + phi * alpha) / mass * is_candidate
        tokens = bag @ gamma
    return Fit(tokens, bag[:, None] * pull / mass, bag * (phi * alpha / mass).sum(1))


def statistics(bags, topics, params, rare_rows=10_000):
    """The kernel's statistics, in tokens, and how many calls they took."""
    n_terms = bags.shape[1]
    n_topics = len(topics)
    shapes = [(30, n_topics), (rare_rows, 3), n_terms, n_topics]
    totals = estep.Accumulators(*(np.zeros(shape, np.int64) for shape in shapes))
    by_document = np.zeros((n_terms, n_topics), np.int64)
    done = calls = 0
    while done < len(bags):
        done, n_rare = estep.add_statistics(rows_of(bags), done, lookup_tables(topics), params, totals, 0)
        rare_terms, rare_topics, units = totals.rare[:n_rare].T
        np.add.at(by_document, (rare_terms, rare_topics), units)
        calls += 1
    by_document[:30] += totals.frequent
    return Statistics(by_document / estep.UNIT, totals.by_prior / estep.UNIT, calls)


@EACH_MODEL
@pytest.mark.parametrize("dense_terms", [0, 30, 70])
def test_inference_matches_numpy(params, dense_terms):
    topics, bags = example()
    found = estep.infer(rows_of(bags), lookup_tables(topics, dense_terms), params).to_dense(len(topics))
    np.testing.assert_allclose(found, [numpy_fit(bag, topics, params).tokens for bag in bags], rtol=2e-3, atol=1e-4)


@EACH_MODEL
def test_statistics_match_numpy_to_their_rounding(params):
    topics, bags = example()
    found = statistics(bags, topics, params)
    fits = [numpy_fit(bag, topics, params) for bag in bags]
    rounding = len(bags) / estep.UNIT / 2
    np.testing.assert_allclose(found.by_document, sum(fit.by_document for fit in fits), atol=rounding)
    np.testing.assert_allclose(found.by_prior, sum(fit.by_prior for fit in fits), atol=rounding)


def test_statistics_add_up_exactly_however_documents_are_grouped():
    topics, bags = example()
    whole = statistics(bags, topics, TRAINING).by_document
    interrupted = statistics(bags, topics, TRAINING, rare_rows=1400)
    assert interrupted.calls > 1
    np.testing.assert_array_equal(interrupted.by_document, whole)
    thirds = [statistics(bags[i::3], topics, TRAINING).by_document for i in range(3)]
    np.testing.assert_array_equal(sum(thirds), whole)


def test_log_likelihood_matches_numpy():
    topics, bags = example()
    inferred = topics.infer(rows_of(bags[::-1]))
    theta = inferred.to_dense(len(topics)) + topics.alpha
    expected = (bags * np.log(theta / theta.sum(1, keepdims=True) @ topics.weights().T)).sum()
    assert estep.log_likelihoods(rows_of(bags), inferred, lookup_tables(topics)).sum() == pytest.approx(
        expected, rel=1e-5
    )


def test_skipping_topics_hardly_moves_a_sparse_mixture():
    counts = np.kron(np.eye(300), np.full((4, 1), 100)) + 0.1
    topics = topics_of(counts, alpha=0.01)
    bag = np.zeros(1200)
    bag[8:12] = 6
    bag[400:404] = 2
    found = estep.infer(rows_of([bag]), lookup_tables(topics), CVB0._replace(candidates=8, negligible=0.2))
    assert dict(zip(found.indices, found.data, strict=True)) == pytest.approx({2: 24, 100: 8}, rel=0.02)


def test_a_document_with_every_topic_keeps_to_its_slots():
    topics = topics_of(np.eye(3000) * 50)
    assert topics.infer(rows_of(np.ones((2, 3000)))).row_lengths.tolist() == [DOCUMENT_FIT.max_topics] * 2


@given(
    counts=arrays(np.float32, (20, 5), elements=st.sampled_from([0, 0.03125, 1, 1e7])),
    bags=arrays(np.float32, (4, 20), elements=st.sampled_from([0, 1, 3, 1e7])),
    kind=st.sampled_from(["lda", "plsa"]),
)
def test_any_small_matrix_gives_proper_mixtures(counts, bags, kind):
    mixtures = topics_of(counts, kind=kind).mixtures(rows_of(bags))
    sums = mixtures.row_sums()
    sums_to_one = (sums > 0.95) & (sums < 1.0001)
    np.testing.assert_array_equal(sums_to_one, bags.any(1))
    for row in range(4):
        assert (np.diff(mixtures.slice_rows(row, row + 1).data) <= 0).all()
