"""The two halves of an EM round: statistics of some documents, and the model that they imply."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import digamma

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.kernels.document import MOST_TOPICS, EStepParams
from sparktopics.kernels.estep import UNIT, Accumulators, add_statistics
from sparktopics.topics.model import Topics, dense_terms

#: A smaller expected count is dropped, which keeps the model sparse.
LEAST_COUNT = 0.02
#: Pseudo-draws that keep an unused topic's alpha above zero.
PRIOR_DRAWS = 0.1


class Statistics(NamedTuple):
    """Whole UNITs, as in `Accumulators`, so that those of several partitions add up exactly."""

    won: Any  # W x K, sparse
    by_prior: Integers  # W
    draws: Integers  # K
    exposure: Integers  # 1: the sum over documents of digamma(length + sum of alpha) - digamma(sum of alpha)
    documents: Integers  # 1


def expect(blocks: Iterable[CSR], topics: Topics, rule: EStepParams, blend: float) -> Statistics:
    tables, shape = topics.tabulate(blend), (len(topics.smoothing), len(topics))
    frequent, rare = np.zeros((dense_terms(*shape), len(topics)), np.int64), np.empty((2**21, 3), np.int64)
    tally, filled = Accumulators(frequent, rare, np.zeros(shape[0], np.int64), np.zeros(shape[1], np.int64)), 0
    won, exposure, documents = sparse.csr_array(shape, dtype=np.int64), np.zeros(1, np.int64), np.zeros(1, np.int64)
    for bags in blocks:
        done, filled = add_statistics(bags, 0, tables, rule, tally, filled)
        while done < bags.n_rows:
            won += _matrix_of(tally.rare[:filled], shape)
            if (needed := bags.row_lengths[done] * MOST_TOPICS) > len(tally.rare):
                tally = tally._replace(rare=np.empty((needed, 3), np.int64))
            done, filled = add_statistics(bags, done, tables, rule, tally, 0)
        exposure += exposure_of(bags, topics)
        documents += bags.n_rows
    won = dense_to_scipy(frequent, shape[0]) + (won + _matrix_of(tally.rare[:filled], shape))
    return Statistics(won, tally.by_prior, tally.draws, exposure, documents)


def exposure_of(bags: CSR, topics: Topics) -> int:
    concentration = float(topics.alpha.sum())
    return int(np.rint((digamma(bags.row_sums() + concentration) - digamma(concentration)) * UNIT).sum())


def dense_to_scipy(first_rows: Integers, height: int) -> Any:
    """Several times as quick as SciPy's own conversion."""
    cells, width = np.flatnonzero(first_rows != 0), first_rows.shape[1]
    starts = np.searchsorted(cells, np.arange(height + 1) * width).astype(np.int32)
    return sparse.csr_array((first_rows.ravel()[cells], cells.astype(np.int32) % width, starts), (height, width))


def _matrix_of(entries: Integers, shape: tuple[int, int]) -> Any:
    terms, topics, units = entries.T
    return sparse.coo_array((units, (terms.astype(np.int32), topics.astype(np.int32))), shape).tocsr()


def maximise(topics: Topics, statistics: Statistics) -> Topics:
    """The next model, from statistics that were gathered under `topics`."""
    old, size = topics.counts, len(topics)
    pull = old.with_data(old.data * (topics.alpha * topics.factors()[0])[old.indices])
    by_prior = pull.scale_rows(statistics.by_prior / UNIT / np.maximum(pull.row_sums(), 1e-30))
    won = CSR.from_scipy(statistics.won)
    counts = CSR.from_scipy(won.with_data(won.data / UNIT).to_scipy(size) + by_prior.to_scipy(size))

    # Minka's fixed point for a Dirichlet-multinomial, with expectations in place of observed counts.
    draws = np.maximum(statistics.draws / UNIT + np.bincount(by_prior.indices, by_prior.data, size), 0)
    alpha = (draws + PRIOR_DRAWS) / max(statistics.exposure[0] / UNIT, 1.0)
    alpha = alpha if topics.learns_alpha else topics.alpha
    return replace(topics, counts=counts.where(counts.data >= LEAST_COUNT), alpha=alpha.astype(np.float32))


def extrapolate(former: Topics, latest: Topics, momentum: float) -> Topics:
    """Go on in the direction of the last round, as EM moves the same way for many. Each term keeps its total."""
    new, old, factor = latest.counts.to_scipy(len(latest)), former.counts.to_scipy(len(latest)), np.float32(momentum)
    ahead = CSR.from_scipy((new * (1 + factor) - old * factor).maximum(new * np.float32(0.3)))
    return replace(latest, counts=ahead.scale_rows(latest.counts.row_sums() / np.maximum(ahead.row_sums(), 1e-30)))
