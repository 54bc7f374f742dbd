"""How good topics are."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.estep import log_likelihood
from sparktopics.kernels.sparse import Integers, Rows
from sparktopics.model.topics import Topics


class Completion(NamedTuple):
    """Documents with their tokens dealt into two halves: one to infer the mixture from, one to predict."""

    seen: Rows
    unseen: Rows

    @staticmethod
    def of(bags: Rows, seed: int) -> "Completion":
        seen = np.random.default_rng(seed).binomial(bags.values.astype(np.int64), 0.5)
        halves = (bags.with_values(half) for half in (seen, bags.values - seen))
        return Completion(*(half.where(half.values > 0) for half in halves))

    def perplexity(self, topics: Topics) -> float:
        """exp(-mean of ln p(w | d)) over the unseen tokens; 1 if there are none."""
        total = log_likelihood(self.unseen, topics.infer(self.seen), topics.tables)
        return float(np.exp(-total / max(self.unseen.sums().sum(), 1.0)))


def coherence(top_terms: list[Integers], bags: Rows, width: int) -> NDArray[np.float64]:
    """Each list's mean NPMI over its pairs of terms, by documents; NaN for fewer than two terms.

    A pair that never occurs together scores -1, and one that is in every document 0.
    """
    presence = bags.with_values(np.ones(len(bags.values))).matrix(width).tocsc()
    result = np.full(len(top_terms), np.nan)
    for i, terms in enumerate(top_terms):
        if len(terms) > 1:
            columns = presence[:, terms]
            joint = (columns.T @ columns).toarray().astype(np.float64) / bags.height
            first, second = np.triu_indices(len(terms), 1)
            pair, apart = joint[first, second], joint[first, first] * joint[second, second]
            scores, informative = np.where(pair > 0, 0.0, -1.0), (pair > 0) & (pair < 1)
            scores[informative] = np.log(pair[informative] / apart[informative]) / -np.log(pair[informative])
            result[i] = scores.mean()
    return result
