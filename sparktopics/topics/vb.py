"""The model `lda-vb`: LDA by the variational EM of Blei, Ng and Jordan (2003).

The E-step and the M-step each raise the same lower bound on ln p(words, phi | alpha). A document's variational
Dirichlet is gamma[k] = alpha[k] + its expected tokens in topic k, and those tokens are its state between rounds.
D is the number of documents, W of terms, and K of topics.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from typing_extensions import override

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.kernels.vb import UNIT, VBParams, fit_documents
from sparktopics.topics.em import dense_to_scipy
from sparktopics.topics.interface import ScheduleParams, TopicModel
from sparktopics.topics.rounds import PartitionState, RoundParams

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from sparktopics.topics.model import Topics

#: Each document's logarithms are rounded to whole multiples of 1/_LOG_UNIT, so that their sums are exact.
_LOG_UNIT = 2**16


@dataclass(frozen=True)
class VariationalConstants:
    """The tunable numbers of `lda-vb`."""

    #: The most steps that fit one document in a round. More raise its bound further, and take longer.
    steps: int = 20
    #: A document is done once a step moves less than this share of its tokens. Lower is closer, and slower.
    tolerance: float = 2e-3
    #: The same two for inference, and for training at thorough effort.
    full_steps: int = 100
    full_tolerance: float = 1e-4
    #: Rounds without progress that end the training. More get past a plateau, and waste rounds at the end.
    patience: int = 2
    #: First rounds that are not judged. Fewer risk stopping before perplexity has begun to fall.
    warm_up: int = 4
    #: The most steps of Newton's method for alpha. More reach it from further away; they cost only if needed.
    max_newton_steps: int = 50
    #: How often a Newton step that gains nothing is halved. More find smaller gains, at one evaluation each.
    max_halvings: int = 40


VARIATIONAL = VariationalConstants()


class VariationalStatistics(NamedTuple):
    """What an E-step found, in whole numbers, so that the statistics of partitions add up exactly.

    Attributes:
        counts: W x K, sparse: the expected tokens of each term in each topic, in 1/UNIT.
        digamma_gains: K: the sum over documents of digamma(gamma[k]) - digamma(alpha[k]), in 1/_LOG_UNIT.
        digamma_totals: 1: that of digamma(sum of gamma).
        bound: 1: that of the documents' bounds.
        documents: 1: the number of documents.
    """

    counts: csr_array
    digamma_gains: Integers
    digamma_totals: Integers
    bound: Integers
    documents: Integers


class VariationalLda(TopicModel[VBParams, VariationalStatistics]):
    """LDA by variational EM, whose bound never falls from one round to the next."""

    name = "lda-vb"
    schedule = ScheduleParams(VARIATIONAL.patience, VARIATIONAL.warm_up)
    statistics_type = VariationalStatistics
    keeps_state = True
    has_dense_tables = True

    _FULL = VBParams(VARIATIONAL.full_steps, VARIATIONAL.full_tolerance)

    @property
    @override
    def forming(self) -> VBParams:
        return self._FULL if self.is_thorough else VBParams(VARIATIONAL.steps, VARIATIONAL.tolerance)

    @override
    def e_step(
        self, partitions: Iterable[PartitionState], topics: Topics, params: RoundParams
    ) -> Iterator[PartitionState | VariationalStatistics]:
        return advance(partitions, topics, params)

    @override
    def m_step(self, topics: Topics, statistics: VariationalStatistics) -> Topics:
        return maximise(topics, statistics)

    @override
    def bound(self, topics: Topics, blend: float, statistics: VariationalStatistics) -> float:
        return bound_per_token(topics, blend, statistics)

    @override
    def infer(self, topics: Topics, bags: CSR) -> CSR:
        no_statistics = np.zeros((0, 0), np.int64)
        tokens, _ = fit_documents(bags, CSR.empty(bags.n_rows), topics.tables, self._FULL, no_statistics)
        return tokens


def advance(
    partitions: Iterable[PartitionState], topics: Topics, params: RoundParams
) -> Iterator[PartitionState | VariationalStatistics]:
    """Run the E-step, as `TopicModel.e_step` describes. The state is the CSR arrays of the expected tokens (D x K)."""
    from scipy.special import digamma, gammaln

    tables = topics.tabulate(params.blend)
    alpha = topics.alpha.astype(np.float64)
    counts = np.zeros((topics.term_count, len(topics)), np.int64)
    digamma_gains = np.zeros(len(topics), np.int64)
    digamma_totals, bound, documents = np.zeros((3, 1), np.int64)
    for partition in partitions:
        held_out = partition.count_below(params.min_key)
        bags = partition.bags_from(params.min_key)
        previous = CSR(*partition.state) if partition.state else CSR.empty(partition.bags.n_rows)
        tokens, bounds = fit_documents(
            bags, previous.slice_rows(held_out, previous.n_rows), tables, params.kernel, counts
        )

        priors = alpha[tokens.indices]
        gamma_sums = alpha.sum() + bags.row_sums()
        bounds += gammaln(alpha.sum()) - gammaln(gamma_sums)
        np.add.at(digamma_gains, tokens.indices, _to_log_units(digamma(priors + tokens.data) - digamma(priors)))
        digamma_totals += _to_log_units(digamma(gamma_sums)).sum()
        bound += _to_log_units(bounds).sum()
        documents += bags.n_rows
        yield partition._replace(state=tuple(CSR.stack([CSR.empty(held_out), tokens])))
    yield VariationalStatistics(dense_to_scipy(counts, len(counts)), digamma_gains, digamma_totals, bound, documents)


def _to_log_units(values: NDArray[np.float64]) -> Integers:
    return np.rint(values * _LOG_UNIT).astype(np.int64)


def maximise(topics: Topics, statistics: VariationalStatistics) -> Topics:
    """Run the M-step on statistics gathered under `topics`: take the expected counts, and the likeliest alpha."""
    from scipy.special import digamma

    alpha = topics.alpha.astype(np.float64)
    mean_gains = (statistics.digamma_gains - statistics.digamma_totals) / _LOG_UNIT / statistics.documents
    alpha = fit_dirichlet(alpha, digamma(alpha) + mean_gains)
    counts = CSR.from_scipy(statistics.counts)
    return replace(topics, counts=counts.with_data(counts.data / UNIT), alpha=alpha.astype(np.float32))


def bound_per_token(topics: Topics, blend: float, statistics: VariationalStatistics) -> float:
    """Return the variational bound per token, from statistics that were gathered under `topics` and `blend`.

    It is the sum of the documents' bounds, plus beta[w] * ln phi[w, k] for each term's pseudo-counts in each topic.
    """
    scale, floor = topics.factors(blend)
    counts = topics.counts
    smoothing = topics.smoothing.astype(np.float64)
    # The sum of smoothing[w] * ln phi[w, k] as if every count were zero, and then what the others add to it.
    if_all_zero = smoothing @ (len(topics) * np.log(smoothing) + np.log(floor, dtype=np.float64).sum())
    entry_smoothing = smoothing[counts.row_ids]
    from_counts = entry_smoothing @ np.log1p(counts.data * (scale / floor)[counts.indices] / entry_smoothing)
    total = statistics.bound[0] / _LOG_UNIT + topics.beta * len(smoothing) * (if_all_zero + from_counts)
    return float(total / round(statistics.counts.sum() / UNIT))


def fit_dirichlet(alpha: NDArray[np.float64], mean_log_shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Find the Dirichlet under which some mixtures theta are likeliest, by Newton's method.

    The Hessian is a diagonal plus a constant, so a step takes linear time. A step is halved until it gains.

    Args:
        alpha: K: where the search starts.
        mean_log_shares: K: the mixtures' mean of ln theta[k].

    Returns:
        The Dirichlet's K parameters.
    """
    from scipy.special import digamma, gammaln, polygamma

    def log_likelihood(prior: NDArray[np.float64]) -> float:
        if prior.min() > 0:
            return float(gammaln(prior.sum()) - gammaln(prior).sum() + prior @ mean_log_shares)
        return -np.inf

    if len(alpha) == 1:  # every mixture is the same, whatever alpha is
        return alpha
    for _ in range(VARIATIONAL.max_newton_steps):
        slope = digamma(alpha.sum()) - digamma(alpha) + mean_log_shares
        curvature = polygamma(1, alpha)
        shared = (slope / curvature).sum() / (1 / polygamma(1, alpha.sum()) - (1 / curvature).sum())
        step = (slope + shared) / curvature
        trials = (alpha + step / 2**halvings for halvings in range(VARIATIONAL.max_halvings))
        better = next((trial for trial in trials if log_likelihood(trial) > log_likelihood(alpha)), None)
        if better is None:
            break
        alpha = better
    return alpha
