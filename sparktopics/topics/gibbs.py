"""The E-step of `lda-gibbs`. Its M-step is `em.maximise`."""

from collections.abc import Iterable, Iterator

import numpy as np

from sparktopics.kernels.estep import UNIT
from sparktopics.kernels.gibbs import UNDRAWN, GibbsCounts, add_assignments, sweep
from sparktopics.kernels.simd import WIDTH
from sparktopics.topics.em import Statistics, dense_to_scipy, exposure_of
from sparktopics.topics.model import Topics
from sparktopics.topics.rounds import PartitionState, RoundParams


def advance(
    parts: Iterable[PartitionState], topics: Topics, turn: RoundParams
) -> Iterator[PartitionState | Statistics]:
    """Each part with its tokens' new topics, then their statistics.

    A part samples against the last round's counts and its own changes, never another part's (Newman et al., 2009).
    """
    terms, sweeps = len(topics.smoothing), turn.rule
    counts = topics.counts.to_dense(-(-len(topics) // WIDTH) * WIDTH).ravel()
    won, draws = np.zeros((terms, len(topics)), np.int64), np.zeros(len(topics), np.int64)
    exposure, documents = np.zeros(1, np.int64), np.zeros(1, np.int64)
    for part in parts:
        lengths, held = part.bags.row_sums().astype(np.int64), int(np.searchsorted(part.sample_keys, turn.low))
        assigned = part.state[0].copy() if part.state else np.full(lengths.sum(), UNDRAWN, np.int16)
        bags, drawn = part.bags.slice_rows(held, part.bags.n_rows), assigned[lengths[:held].sum() :]
        urn = GibbsCounts(counts.copy(), topics.tokens + terms * topics.beta, topics.beta, topics.alpha)
        for left in reversed(range(sweeps.number)):
            sweep(bags, part.sample_keys[held:].view(np.uint64), turn.salt + left, drawn, urn)
            if left < sweeps.averaged:
                add_assignments(bags, drawn, topics.alpha, UNIT // sweeps.averaged, won, draws)
        exposure += exposure_of(bags, topics)
        documents += bags.n_rows
        yield part._replace(state=(assigned,))
    yield Statistics(dense_to_scipy(won, terms), np.zeros(terms, np.int64), draws, exposure, documents)
