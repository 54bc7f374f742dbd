"""The two halves of a round of `lda-vb`. Each raises the same lower bound on ln p(words, phi | alpha)."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, gammaln, polygamma

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.kernels.vb import UNIT, improve
from sparktopics.topics.em import dense_to_scipy
from sparktopics.topics.model import Topics
from sparktopics.topics.rounds import PartitionState, RoundParams

#: Each document's logarithms are rounded to whole multiples of 1/_GRAIN, so that their sums are exact.
_GRAIN = 2**16
_NEWTON_STEPS, _HALVINGS = 50, 40


class Statistics(NamedTuple):
    won: Any  # W x K, sparse, in UNITs
    gains: Integers  # K: the sum over documents of digamma(gamma[k]) - digamma(alpha[k]), in grains
    exposure: Integers  # 1: that of digamma(sum of gamma)
    bound: Integers  # 1: that of their bounds
    documents: Integers  # 1


def advance(
    parts: Iterable[PartitionState], topics: Topics, turn: RoundParams
) -> Iterator[PartitionState | Statistics]:
    """Each part with its documents' new expected tokens per topic, then their statistics."""
    tables, alpha = topics.tabulate(turn.blend), topics.alpha.astype(np.float64)
    won, gains = np.zeros((len(topics.smoothing), len(topics)), np.int64), np.zeros(len(topics), np.int64)
    totals = np.zeros((3, 1), np.int64)
    for part in parts:
        held = CSR.empty(int(np.searchsorted(part.sample_keys, turn.low)))
        former = CSR(*part.state) if part.state else CSR.empty(part.bags.n_rows)
        bags, former = (rows.slice_rows(held.n_rows, rows.n_rows) for rows in (part.bags, former))
        tokens, bounds = improve(bags, former, tables, turn.rule, won)
        priors, masses = alpha[tokens.indices], alpha.sum() + bags.row_sums()
        np.add.at(gains, tokens.indices, _grains(digamma(priors + tokens.data) - digamma(priors)))
        bounds += gammaln(alpha.sum()) - gammaln(masses)
        totals[:, 0] += _grains(digamma(masses)).sum(), _grains(bounds).sum(), bags.n_rows
        yield part._replace(state=tuple(CSR.stack([held, tokens])))
    yield Statistics(dense_to_scipy(won, len(won)), gains, *totals)


def _grains(values: NDArray[np.float64]) -> Integers:
    return np.rint(values * _GRAIN).astype(np.int64)


def maximise(topics: Topics, statistics: Statistics) -> Topics:
    alpha = topics.alpha.astype(np.float64)
    log_shares = digamma(alpha) + (statistics.gains - statistics.exposure) / _GRAIN / statistics.documents
    won = CSR.from_scipy(statistics.won)
    return replace(topics, counts=won.with_data(won.data / UNIT), alpha=newton(alpha, log_shares).astype(np.float32))


def bound_of(topics: Topics, blend: float, statistics: Statistics) -> float:
    """Per token, from statistics gathered under `topics`. The pseudo-counts add beta[w] * ln phi[w, k] each."""
    (scale, floor), counts = topics.factors(blend), topics.counts
    smoothing = topics.smoothing.astype(np.float64)
    unseen = smoothing @ (len(topics) * np.log(smoothing) + np.log(floor, dtype=np.float64).sum())
    of_entry = smoothing[counts.row_ids]
    seen = of_entry @ np.log1p(counts.data * (scale / floor)[counts.indices] / of_entry)
    whole = statistics.bound[0] / _GRAIN + topics.beta * len(smoothing) * (unseen + seen)
    return float(whole / round(statistics.won.sum() / UNIT))


def newton(alpha: NDArray[np.float64], log_shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """The Dirichlet under which mixtures with these means of ln theta[k] are likeliest, sought from `alpha`.

    The Hessian is a diagonal plus a constant, so a step takes linear time. It is halved until it gains.
    """

    def likelihood(prior: NDArray[np.float64]) -> float:
        return float(gammaln(prior.sum()) - gammaln(prior).sum() + prior @ log_shares) if prior.min() > 0 else -np.inf

    for _ in range(_NEWTON_STEPS if len(alpha) > 1 else 0):
        slope, curvature = digamma(alpha.sum()) - digamma(alpha) + log_shares, polygamma(1, alpha)
        shared = (slope / curvature).sum() / (1 / polygamma(1, alpha.sum()) - (1 / curvature).sum())
        trials = (alpha + (slope + shared) / curvature / 2**halvings for halvings in range(_HALVINGS))
        better = next((trial for trial in trials if likelihood(trial) > likelihood(alpha)), None)
        if better is None:
            break
        alpha = better
    return alpha
