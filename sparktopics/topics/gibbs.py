"""The model `lda-gibbs`: LDA by collapsed Gibbs sampling, whose state is a topic for every token.

A *sweep* draws each token's topic once more. A partition samples against the last round's counts and its own changes,
never another partition's (Newman et al., 2009). The M-step and inference are those of `lda`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from typing_extensions import override

from sparktopics.kernels.csr import CSR
from sparktopics.kernels.estep import UNIT
from sparktopics.kernels.gibbs import UNASSIGNED_TOPIC, GibbsCounts, GibbsParams, add_assignments, sweep
from sparktopics.kernels.simd import WIDTH
from sparktopics.topics import em
from sparktopics.topics.interface import ScheduleParams, TopicModel
from sparktopics.topics.lda import CollapsedLda
from sparktopics.topics.rounds import PartitionState, RoundParams

if TYPE_CHECKING:
    from sparktopics.topics.model import Topics


@dataclass(frozen=True)
class GibbsConstants:
    """The tunable numbers of `lda-gibbs`."""

    #: Sweeps in a round. More spread the round's overhead, and leave partitions longer without each other's changes.
    sweeps: int = 10
    #: Sweeps in the closing round. More let the held-out documents settle, and take longer.
    closing_sweeps: int = 20
    #: The last so many of those are averaged into the topics; it must divide UNIT. More lower the sampling noise, and
    #: leave fewer sweeps for settling.
    closing_averaged_sweeps: int = 16
    #: Rounds without progress that end the training. More get past a plateau, and waste rounds at the end.
    patience: int = 2
    #: First rounds that are not judged. Fewer risk stopping before perplexity has begun to fall.
    warm_up: int = 2
    #: On a corpus with more tokens a chain from clusters takes too many sweeps, so it starts from the topics that
    #: `lda` forms. Lower saves sweeps on smaller corpora too, and makes their topics owe more to `lda`.
    max_tokens_from_clusters: int = 1_000_000


GIBBS = GibbsConstants()


class GibbsLda(TopicModel[GibbsParams, em.Statistics]):
    """LDA by collapsed Gibbs sampling. Its topics depend on how the documents are partitioned."""

    name = "lda-gibbs"
    schedule = ScheduleParams(GIBBS.patience, GIBBS.warm_up)
    statistics_type = em.Statistics
    keeps_state = True
    has_dense_tables = True

    @property
    @override
    def forming(self) -> GibbsParams:
        return GibbsParams(GIBBS.sweeps, averaged=1)

    @override
    def closing(self, params: GibbsParams) -> list[GibbsParams]:
        return [GibbsParams(GIBBS.closing_sweeps, GIBBS.closing_averaged_sweeps)]

    @override
    def starts_from(self, tokens: int) -> TopicModel | None:
        return CollapsedLda(self.topic_count, self.is_thorough) if tokens > GIBBS.max_tokens_from_clusters else None

    @override
    def e_step(
        self, partitions: Iterable[PartitionState], topics: Topics, params: RoundParams
    ) -> Iterator[PartitionState | em.Statistics]:
        return advance(partitions, topics, params)

    @override
    def m_step(self, topics: Topics, statistics: em.Statistics) -> Topics:
        return em.maximise(topics, statistics)

    @override
    def infer(self, topics: Topics, bags: CSR) -> CSR:
        return CollapsedLda(self.topic_count).infer(topics, bags)


def advance(
    partitions: Iterable[PartitionState], topics: Topics, params: RoundParams
) -> Iterator[PartitionState | em.Statistics]:
    """Run the E-step, as `TopicModel.e_step` describes. The state is one int16 array, with each token's topic."""
    sweeps: GibbsParams = params.kernel
    terms = topics.term_count
    padded_topics = math.ceil(len(topics) / WIDTH) * WIDTH
    last_counts = topics.counts.to_dense(padded_topics).ravel()
    won = np.zeros((terms, len(topics)), np.int64)
    prior_draws = np.zeros(len(topics), np.int64)
    exposure = np.zeros(1, np.int64)
    documents = np.zeros(1, np.int64)
    for partition in partitions:
        lengths = partition.bags.row_sums().astype(np.int64)
        assignments = (
            partition.state[0].copy() if partition.state else np.full(lengths.sum(), UNASSIGNED_TOPIC, np.int16)
        )
        held_out = partition.count_below(params.min_key)
        bags = partition.bags_from(params.min_key)
        keys = partition.sample_keys[held_out:].view(np.uint64)
        sampled = assignments[lengths[:held_out].sum() :]  # a view, so the sweeps write to `assignments`
        counts = GibbsCounts(last_counts.copy(), topics.tokens + terms * topics.beta, topics.beta, topics.alpha)
        for sweeps_left in reversed(range(sweeps.number)):
            sweep(bags, keys, params.salt + sweeps_left, sampled, counts)
            if sweeps_left < sweeps.averaged:
                add_assignments(bags, sampled, topics.alpha, UNIT // sweeps.averaged, won, prior_draws)
        exposure += em.sum_exposure(bags, topics)
        documents += bags.n_rows
        yield partition._replace(state=(assignments,))
    by_prior = np.zeros(terms, np.int64)  # every token has a topic of its own
    yield em.Statistics(em.dense_to_scipy(won, terms), by_prior, prior_draws, exposure, documents)
