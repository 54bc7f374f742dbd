"""The sparse E-step and the M-step that `plsa` and `lda` share. `lda-gibbs` uses the M-step too.

W is the number of terms, and K of topics. The E-step splits each token in two: the part that the document's own
topics *win*, and the part that the prior wins, which is the same for every document. `kernels.document` has the
formula.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from typing_extensions import override

from sparktopics.kernels import estep
from sparktopics.kernels.csr import CSR, Integers
from sparktopics.kernels.document import DOCUMENT_FIT, EStepParams
from sparktopics.kernels.estep import UNIT, Accumulators, add_statistics
from sparktopics.topics.interface import TopicModel
from sparktopics.topics.rounds import PartitionState, RoundParams

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from sparktopics.topics.model import Topics


@dataclass(frozen=True)
class EMConstants:
    """The tunable numbers of the sparse E-step, the M-step and momentum."""

    #: A smaller expected count is dropped. Higher keeps the model sparser and quicker, and loses rare terms' topics.
    min_count: float = 0.02
    #: Pseudo-draws from the prior, which keep an unused topic's alpha above zero. Higher evens out the alphas.
    pseudo_draws: float = 0.1
    #: Momentum leaves a count at least this share of itself. Lower lets it fade sooner, and makes a mistake harder
    #: to undo.
    min_extrapolated_share: float = 0.3
    #: Rows of the buffer for the rare terms' statistics. More take memory; with fewer it is emptied more often.
    rare_buffer_rows: int = 2**21


EM = EMConstants()


class Statistics(NamedTuple):
    """What an E-step found, in whole numbers of 1/UNIT, so that the statistics of partitions add up exactly.

    Attributes:
        won: W x K, sparse: the tokens of each term that each topic won by its weight in the documents.
        by_prior: W: the tokens that the prior won. The M-step shares them among the topics.
        prior_draws: K: how often documents drew each topic from the prior (a Chinese restaurant's tables), beyond
            `by_prior`.
        exposure: 1: see `sum_exposure`.
        documents: 1: the plain number of documents.
    """

    won: csr_array
    by_prior: Integers
    prior_draws: Integers
    exposure: Integers
    documents: Integers


class SparseTopicModel(TopicModel[EStepParams, Statistics]):
    """A model that is trained by `expect` and `maximise`. Subclasses differ only in their parameters."""

    statistics_type = Statistics

    @property
    @abstractmethod
    def inference(self) -> EStepParams:
        """The kernel's parameters for inferring a mixture."""

    @override
    def e_step(self, partitions: Iterable[PartitionState], topics: Topics, params: RoundParams) -> Iterator[Statistics]:
        blocks = (partition.bags_from(params.min_key) for partition in partitions)
        yield expect(blocks, topics, params.kernel, params.blend)

    @override
    def m_step(self, topics: Topics, statistics: Statistics) -> Topics:
        return maximise(topics, statistics)

    @override
    def infer(self, topics: Topics, bags: CSR) -> CSR:
        return estep.infer(bags, topics.tables, self.inference)


def expect(blocks: Iterable[CSR], topics: Topics, params: EStepParams, blend: float) -> Statistics:
    """Run the E-step: fit each document to the topics, and add up how its tokens were shared.

    Args:
        blocks: The documents' term counts, each D x W.
        topics: The present topics.
        params: How a document is fitted.
        blend: The share of each topic that is given over to the smoothing.

    Returns:
        The statistics of all the documents.
    """
    from scipy.sparse import csr_array

    tables = topics.tabulate(blend)
    shape = (topics.term_count, len(topics))
    sums = Accumulators(
        np.zeros((topics.dense_terms, len(topics)), np.int64),
        np.empty((EM.rare_buffer_rows, 3), np.int64),
        np.zeros(topics.term_count, np.int64),
        np.zeros(len(topics), np.int64),
    )
    rare_won = csr_array(shape, dtype=np.int64)
    filled = 0  # rows of the buffer `sums.rare`
    exposure = np.zeros(1, np.int64)
    documents = np.zeros(1, np.int64)
    for bags in blocks:
        done, filled = add_statistics(bags, 0, tables, params, sums, filled)
        while done < bags.n_rows:  # the buffer is full: empty it, and make sure that the next document fits
            rare_won += _entries_to_scipy(sums.rare[:filled], shape)
            needed = bags.row_lengths[done] * DOCUMENT_FIT.max_topics
            if needed > len(sums.rare):
                sums = sums._replace(rare=np.empty((needed, 3), np.int64))
            done, filled = add_statistics(bags, done, tables, params, sums, 0)
        exposure += sum_exposure(bags, topics)
        documents += bags.n_rows
    rare_won += _entries_to_scipy(sums.rare[:filled], shape)
    won = dense_to_scipy(sums.frequent, topics.term_count) + rare_won
    return Statistics(won, sums.by_prior, sums.table_counts, exposure, documents)


def sum_exposure(bags: CSR, topics: Topics) -> int:
    """Return the documents' part of the denominator of Minka's fixed point for alpha, in whole 1/UNIT.

    It is the sum over the rows of `bags` of digamma(length + sum of alpha) - digamma(sum of alpha).
    """
    from scipy.special import digamma

    concentration = float(topics.alpha.sum())
    return int(np.rint((digamma(bags.row_sums() + concentration) - digamma(concentration)) * UNIT).sum())


def dense_to_scipy(first_rows: Integers, height: int) -> csr_array:
    """Return a sparse matrix of `height` rows, of which all after `first_rows` are empty.

    This is several times as quick as SciPy's own conversion.
    """
    from scipy.sparse import csr_array

    width = first_rows.shape[1]
    cells = np.flatnonzero(first_rows != 0)
    indptr = np.searchsorted(cells, np.arange(height + 1) * width).astype(np.int32)
    return csr_array((first_rows.ravel()[cells], cells.astype(np.int32) % width, indptr), (height, width))


def _entries_to_scipy(entries: Integers, shape: tuple[int, int]) -> csr_array:
    """Add up rows of (term, topic, units) into a W x K matrix."""
    from scipy.sparse import coo_array

    terms, topics, units = entries.T
    return coo_array((units, (terms.astype(np.int32), topics.astype(np.int32))), shape).tocsr()


def maximise(topics: Topics, statistics: Statistics) -> Topics:
    """Run the M-step: return the next topics, from statistics that were gathered under `topics`.

    The new counts[w, k] is won[w, k] plus a share of by_prior[w] in proportion to alpha[k] * phi[w, k], where phi is
    without its smoothing. If alpha is learnt, it takes one step of Minka's fixed point for a Dirichlet-multinomial,
    with expectations in place of observed counts: alpha[k] = draws of k from the prior / exposure.
    """
    topic_count = len(topics)
    old = topics.counts
    scale, _ = topics.factors()
    prior_weights = old.with_data(old.data * (topics.alpha * scale)[old.indices])
    by_prior = prior_weights.scale_rows(statistics.by_prior / UNIT / np.maximum(prior_weights.row_sums(), 1e-30))
    won = CSR.from_scipy(statistics.won)
    counts = CSR.from_scipy(won.with_data(won.data / UNIT).to_scipy(topic_count) + by_prior.to_scipy(topic_count))

    alpha = topics.alpha
    if topics.learns_alpha:
        draws = statistics.prior_draws / UNIT + np.bincount(by_prior.indices, by_prior.data, topic_count)
        alpha = (np.maximum(draws, 0) + EM.pseudo_draws) / max(statistics.exposure[0] / UNIT, 1.0)
    return replace(topics, counts=counts.where(counts.data >= EM.min_count), alpha=alpha.astype(np.float32))


def extrapolate(previous: Topics, latest: Topics, momentum: float) -> Topics:
    """Return topics that go on in the direction of the last round, as EM moves the same way for many rounds.

    The counts become latest + momentum * (latest - previous), and are then scaled so that each term keeps its total.
    """
    new = latest.counts.to_scipy(len(latest))
    old = previous.counts.to_scipy(len(latest))
    factor = np.float32(momentum)
    floor = new * np.float32(EM.min_extrapolated_share)
    ahead = CSR.from_scipy((new * (1 + factor) - old * factor).maximum(floor))
    return replace(latest, counts=ahead.scale_rows(latest.counts.row_sums() / np.maximum(ahead.row_sums(), 1e-30)))
