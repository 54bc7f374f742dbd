"""How good topics are."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.kernels.estep import log_likelihoods
from sparktopics.kernels.rng import split_in_half
from sparktopics.topics.model import Topics


class DocumentCompletion(NamedTuple):
    """Documents with their tokens dealt into two halves: one to infer the mixture from, one to predict."""

    seen: CSR
    unseen: CSR

    @staticmethod
    def split(bags: CSR, seed: int) -> "DocumentCompletion":
        """A document is dealt the same way wherever it stands, and however often."""
        seen = split_in_half(bags, seed)
        halves = (bags.with_data(half) for half in (seen, bags.data - seen))
        return DocumentCompletion(*(half.where(half.data > 0) for half in halves))

    def log_likelihoods(self, topics: Topics) -> NDArray[np.float64]:
        """Of each document's unseen tokens."""
        return log_likelihoods(self.unseen, topics.infer(self.seen), topics.tables)

    def perplexity(self, topics: Topics) -> float:
        """exp(-mean of ln p(w | d)) over the unseen tokens; 1 if there are none."""
        return float(np.exp(-self.log_likelihoods(topics).sum() / max(self.unseen.row_sums().sum(), 1.0)))

    def gain(self, topics: Topics, token_counts: Integers) -> float:
        """How much better the topics predict an unseen token than the corpus's frequencies do, in nats."""
        plain = self.unseen.data @ np.log(token_counts[self.unseen.indices] / token_counts.sum())
        return float((self.log_likelihoods(topics).sum() - plain) / max(self.unseen.row_sums().sum(), 1.0))


def coherence(top_terms: list[Integers], bags: CSR, width: int) -> NDArray[np.float64]:
    longest = max(map(len, top_terms))
    return npmi(cooccurrences(top_terms, bags, width, longest), top_terms, bags.n_rows)


def cooccurrences(top_terms: list[Integers], bags: CSR, width: int, longest: int) -> Integers:
    """For each list, the documents that have each pair of its terms (lists x longest x longest)."""
    presence = bags.with_data(np.ones(len(bags.data))).to_scipy(width).tocsc()
    joints = np.zeros((len(top_terms), longest, longest), np.int64)
    for joint, terms in zip(joints, top_terms, strict=True):
        columns = presence[:, terms]
        joint[: len(terms), : len(terms)] = (columns.T @ columns).toarray()
    return joints


def npmi(joints: Integers, top_terms: list[Integers], documents: int) -> NDArray[np.float64]:
    """Each list's mean NPMI over its pairs of terms; NaN for fewer than two terms.

    A pair that never occurs together scores -1, and one that is in every document 0.
    """
    result = np.full(len(top_terms), np.nan)
    for i, (joint, terms) in enumerate(zip(joints / documents, top_terms, strict=True)):
        if len(terms) > 1:
            first, second = np.triu_indices(len(terms), 1)
            pair, apart = joint[first, second], joint[first, first] * joint[second, second]
            scores, informative = np.where(pair > 0, 0.0, -1.0), (pair > 0) & (pair < 1)
            scores[informative] = np.log(pair[informative] / apart[informative]) / -np.log(pair[informative])
            result[i] = scores.mean()
    return result


def mean_ignoring_missing(values: Iterable[float | None]) -> float | None:
    """None and NaN are passed over."""
    known = [value for value in values if value is not None and not np.isnan(value)]
    return float(np.mean(known)) if known else None
