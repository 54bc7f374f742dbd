import numpy as np
import pytest
from corpora import rows_of, topics_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sparktopics.kernels import estep
from sparktopics.kernels.document import LEAST_LEFT, MOST_TOPICS, EStepParams
from sparktopics.kernels.tables import LEAST_VOTE, tabulate

PLSA = EStepParams(steps=5, candidates=64, negligible=0.0, prior=0.0, leave_out=0.0, sparsity=0.0, own_counts=0.0)
CVB0 = PLSA._replace(prior=1.0, leave_out=1.0)
TRAINING = CVB0._replace(sparsity=0.7, own_counts=2.0)
RULES = pytest.mark.parametrize("rule", [PLSA, CVB0, TRAINING], ids=["plsa", "cvb0", "training"])


def example(terms=70, topics=19, documents=12, seed=0):
    rng = np.random.default_rng(seed)
    counts = rng.gamma(1, 20, (terms, topics)) * (rng.random((terms, topics)) < 0.4)
    counts[:, 0] += 1
    bags = rng.poisson(rng.random((documents, 1)) * 2, (documents, terms))
    bags[3] = 0
    return topics_of(counts, rng.random(topics) * 0.3 + 0.01), bags


def tables_of(topics, dense_terms=30):
    return tabulate(topics.counts, *topics.factors(), topics.smoothing, topics.alpha, dense_terms)


def plain_fit(bag, topics, rule):
    """The formula of `kernels.document` on dense float64 arrays: what each topic won, and what the prior won."""
    counts, phi, scale = topics.counts.to_dense(len(topics)), topics.weights().astype(float), topics.factors()[0]
    votes = counts / counts.sum(1, keepdims=True) * (counts >= LEAST_VOTE * counts.max(1, keepdims=True))
    tokens, alpha, gamma = bag @ votes, rule.prior * topics.alpha, np.zeros_like(phi)
    is_candidate = tokens > 0
    for step in range(rule.steps):
        others = np.maximum(tokens - (rule.sparsity if step else 0) - rule.leave_out * gamma, 0)
        elsewhere = np.maximum(phi - rule.own_counts * bag[:, None] * gamma * scale, LEAST_LEFT * phi)
        pull = elsewhere * others * is_candidate
        mass = (pull + phi * alpha).sum(1, keepdims=True) + 1e-30
        gamma = (pull + phi * alpha) / mass * is_candidate
        tokens = bag @ gamma
    return tokens, bag[:, None] * pull / mass, bag * (phi * alpha / mass).sum(1)


def statistics(bags, topics, rule, room=10_000):
    terms, size = bags.shape[1], len(topics)
    tally = estep.Accumulators(*(np.zeros(shape, np.int64) for shape in ((30, size), (room, 3), terms, size)))
    won, done, calls = np.zeros((terms, size), np.int64), 0, 0
    while done < len(bags):
        done, filled = estep.add_statistics(rows_of(bags), done, tables_of(topics), rule, tally, 0)
        np.add.at(won, tuple(tally.rare[:filled, :2].T), tally.rare[:filled, 2])
        calls += 1
    won[:30] += tally.frequent
    return won / estep.UNIT, tally.by_prior / estep.UNIT, calls


@RULES
@pytest.mark.parametrize("dense_terms", [0, 30, 70])
def test_inference_matches_numpy(rule, dense_terms):
    topics, bags = example()
    found = estep.infer(rows_of(bags), tables_of(topics, dense_terms), rule).to_dense(len(topics))
    np.testing.assert_allclose(found, [plain_fit(bag, topics, rule)[0] for bag in bags], rtol=2e-3, atol=1e-4)


@RULES
def test_statistics_match_numpy_to_their_rounding(rule):
    topics, bags = example()
    won, by_prior, _ = statistics(bags, topics, rule)
    fits = [plain_fit(bag, topics, rule) for bag in bags]
    rounding = len(bags) / estep.UNIT / 2
    np.testing.assert_allclose(won, sum(fit[1] for fit in fits), atol=rounding)
    np.testing.assert_allclose(by_prior, sum(fit[2] for fit in fits), atol=rounding)


def test_statistics_add_up_exactly_however_documents_are_grouped():
    topics, bags = example()
    whole, _, _ = statistics(bags, topics, TRAINING)
    in_calls, _, calls = statistics(bags, topics, TRAINING, room=1400)
    assert calls > 1
    np.testing.assert_array_equal(in_calls, whole)
    np.testing.assert_array_equal(sum(statistics(bags[i::3], topics, TRAINING)[0] for i in range(3)), whole)


def test_log_likelihood_matches_numpy():
    topics, bags = example()
    inferred = topics.infer(rows_of(bags[::-1]))
    theta = inferred.to_dense(len(topics)) + topics.alpha
    expected = (bags * np.log(theta / theta.sum(1, keepdims=True) @ topics.weights().T)).sum()
    assert estep.log_likelihoods(rows_of(bags), inferred, tables_of(topics)).sum() == pytest.approx(expected, rel=1e-5)


def test_skipping_topics_hardly_moves_a_sparse_mixture():
    counts = np.kron(np.eye(300), np.full((4, 1), 100)) + 0.1
    topics, bag = topics_of(counts, alpha=0.01), np.zeros(1200)
    bag[8:12], bag[400:404] = 6, 2
    found = estep.infer(rows_of([bag]), tables_of(topics), CVB0._replace(candidates=8, negligible=0.2))
    assert dict(zip(found.indices, found.data, strict=True)) == pytest.approx({2: 24, 100: 8}, rel=0.02)


def test_a_document_with_every_topic_keeps_to_its_slots():
    topics = topics_of(np.eye(3000) * 50)
    assert topics.infer(rows_of(np.ones((2, 3000)))).row_lengths.tolist() == [MOST_TOPICS] * 2


@given(
    counts=arrays(np.float32, (20, 5), elements=st.sampled_from([0, 0.03125, 1, 1e7])),
    bags=arrays(np.float32, (4, 20), elements=st.sampled_from([0, 1, 3, 1e7])),
    kind=st.sampled_from(["lda", "plsa"]),
)
def test_any_small_matrix_gives_proper_mixtures(counts, bags, kind):
    mixtures = topics_of(counts, kind=kind).mixtures(rows_of(bags))
    sums = mixtures.row_sums()
    assert ((sums > 0.95) & (sums < 1.0001) == bags.any(1)).all()
    for row in range(4):
        assert (np.diff(mixtures.slice_rows(row, row + 1).data) <= 0).all()
