"""Variational EM against the formulas of Blei, Ng and Jordan, in plain NumPy."""

import numpy as np
import pytest
from corpora import planted, rows_of, topics_of
from scipy.special import digamma, gammaln, xlogy

from sparktopics.kernels.vb import VBParams
from sparktopics.topics import vb
from sparktopics.topics.rounds import PartitionState, RoundParams


def reference_e_step(bag, phi, alpha):
    """gamma, q (W x K) and the bound of their equation 15."""
    gamma = alpha + bag.sum() / len(alpha)
    for _ in range(500):
        q = phi * np.exp(digamma(gamma))
        q /= q.sum(1, keepdims=True)
        gamma = alpha + bag @ q
    log_theta = digamma(gamma) - digamma(gamma.sum())
    prior, posterior = (gammaln(a.sum()) - gammaln(a).sum() + (a - 1) @ log_theta for a in (alpha, gamma))
    return gamma, q, prior - posterior + bag @ (q * (log_theta + np.log(phi)) - xlogy(q, q)).sum(1)


@pytest.mark.parametrize("count", [1, 3, 130])
def test_a_round_matches_the_papers_formulas(count):
    rng = np.random.default_rng(count)
    bags = rng.poisson(1.5, (6, 21))
    topics = topics_of(rng.gamma(0.3, 50, (21, count)), rng.uniform(0.6, 2, count), "lda-vb")
    phi = topics.weights().astype(float)
    alpha = topics.alpha.astype(float)
    gamma, q, bounds = map(np.array, zip(*(reference_e_step(bag, phi, alpha) for bag in bags), strict=True))
    np.testing.assert_allclose(topics.infer(rows_of(bags)).to_dense(count) + alpha, gamma, atol=0.05)

    partition = PartitionState(rows_of(bags), np.arange(6) / 6)
    _, statistics = vb.advance([partition], topics, RoundParams(VBParams(500, 0.0), blend=0.0, min_key=0.0, salt=0))
    from_pseudo_counts = 0.01 * 21 * topics.smoothing @ np.log(phi).sum(1)
    expected_bound = (bounds.sum() + from_pseudo_counts) / bags.sum()
    assert vb.bound_per_token(topics, 0.0, statistics) == pytest.approx(expected_bound, rel=1e-3)

    following = vb.maximise(topics, statistics)
    np.testing.assert_allclose(following.counts.to_dense(count), np.einsum("dw,dwk->wk", bags, q), atol=0.01)
    new_alpha = following.alpha.astype(float)
    log_theta = (digamma(gamma) - digamma(gamma.sum(1, keepdims=True))).mean(0)
    np.testing.assert_allclose(digamma(new_alpha) - digamma(new_alpha.sum()), log_theta, atol=5e-3)


@pytest.mark.parametrize("start", [1e-3, 1.0, 100.0])
def test_newton_finds_an_asymmetric_prior_from_far_away(start):
    alpha = np.array([0.01, 0.3, 0.3, 7.0])
    found = vb.fit_dirichlet(np.full(4, start), digamma(alpha) - digamma(alpha.sum()))
    np.testing.assert_allclose(found, alpha, rtol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_never_falls_even_from_a_random_start_with_a_short_e_step(seed):
    bags, _ = planted(documents=200, terms=120, topics=5, length=10 + 20 * seed, seed=seed)
    topics = topics_of(np.random.default_rng(seed).gamma(1, 5, (120, 12)), 0.05, "lda-vb")
    partition = PartitionState(rows_of(bags), np.arange(200) / 200)
    bounds = []
    for _ in range(60):
        partition, statistics = vb.advance(
            [partition], topics, RoundParams(VBParams(5, 1e-3), blend=0.0, min_key=0.0, salt=0)
        )
        bounds.append(vb.bound_per_token(topics, 0.0, statistics))
        topics = vb.maximise(topics, statistics)
    assert np.diff(bounds).min() > -1e-6  # float32's rounding
    assert bounds[-1] > bounds[1] + 0.1
