"""Measures of the quality of topics: perplexity and coherence.

*Perplexity* says how well topics predict tokens; lower is better. *Coherence* says how often a topic's top terms occur
in the same documents, as their mean normalised pointwise mutual information (NPMI), from -1 to 1; higher is better.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.kernels.estep import log_likelihoods
from sparktopics.kernels.rng import split_in_half
from sparktopics.topics.model import Topics


class DocumentCompletion(NamedTuple):
    """Documents split in two, so that topics can be judged by predicting one half from the other.

    Attributes:
        seen: D x W: the counts that each document's mixture is inferred from.
        unseen: D x W: the counts that are predicted. Give the same as `seen` for the training perplexity.
    """

    seen: CSR
    unseen: CSR

    @staticmethod
    def split(bags: CSR, seed: int) -> "DocumentCompletion":
        """Deal each token of `bags` (D x W) into one half at random.

        The deal depends only on `seed` and the document's counts, not on its position or on how often it occurs.
        """
        seen = bags.with_data(split_in_half(bags, seed))
        unseen = bags.with_data(bags.data - seen.data)
        return DocumentCompletion(seen.where(seen.data > 0), unseen.where(unseen.data > 0))

    def log_likelihoods(self, topics: Topics) -> NDArray[np.float64]:
        """Return each document's sum of ln p(w | d) over its unseen tokens, under `topics`."""
        return log_likelihoods(self.unseen, topics.infer(self.seen), topics.tables)

    def perplexity(self, topics: Topics) -> float:
        """Return exp(-mean of ln p(w | d)) over the unseen tokens under `topics`, or 1 if there are none."""
        return float(np.exp(-self._per_token(self.log_likelihoods(topics).sum())))

    def gain(self, topics: Topics, token_counts: Integers) -> float:
        """Return how much better `topics` predict an unseen token than the corpus's `token_counts` (W) do, in nats."""
        unigram = self.unseen.data @ np.log(token_counts[self.unseen.indices] / token_counts.sum())
        return float(self._per_token(self.log_likelihoods(topics).sum() - unigram))

    def _per_token(self, total: float) -> float:
        return total / max(self.unseen.row_sums().sum(), 1.0)


def coherence(top_terms: list[Integers], bags: CSR, width: int) -> NDArray[np.float64]:
    """Return the `npmi` of each list of term indices in `top_terms`, over the documents `bags` (D x `width`)."""
    longest = max(map(len, top_terms))
    return npmi(cooccurrences(top_terms, bags, width, longest), top_terms, bags.n_rows)


def cooccurrences(top_terms: list[Integers], bags: CSR, width: int, longest: int) -> Integers:
    """Count, for each list of terms, the documents that have each pair of them.

    Args:
        top_terms: Lists of term indices.
        bags: D x W term counts.
        width: W.
        longest: The length that the lists are padded to, with counts of zero.

    Returns:
        Lists x `longest` x `longest`. A diagonal holds the document counts of the single terms.
    """
    presence = bags.presence().to_scipy(width).tocsc()
    pair_counts = np.zeros((len(top_terms), longest, longest), np.int64)
    for counts, terms in zip(pair_counts, top_terms, strict=True):
        columns = presence[:, terms]
        counts[: len(terms), : len(terms)] = (columns.T @ columns).toarray()
    return pair_counts


def npmi(pair_counts: Integers, top_terms: list[Integers], documents: int) -> NDArray[np.float64]:
    """Compute each list's mean NPMI, ln(p(a, b) / (p(a) p(b))) / -ln p(a, b), over its pairs of terms.

    A pair that never occurs together scores -1, and one that is in every document 0.

    Args:
        pair_counts: As `cooccurrences` gives them.
        top_terms: The lists that were counted.
        documents: The number of documents that were counted.

    Returns:
        A score for each list; NaN for one of fewer than two terms.
    """
    means = np.full(len(top_terms), np.nan)
    for index, (shares, terms) in enumerate(zip(pair_counts / documents, top_terms, strict=True)):
        if len(terms) < 2:
            continue
        first, second = np.triu_indices(len(terms), 1)
        joint = shares[first, second]
        if_independent = shares[first, first] * shares[second, second]
        scores = np.where(joint > 0, 0.0, -1.0)
        is_defined = (joint > 0) & (joint < 1)
        scores[is_defined] = np.log(joint[is_defined] / if_independent[is_defined]) / -np.log(joint[is_defined])
        means[index] = scores.mean()
    return means


def mean_ignoring_missing(values: Iterable[float | None]) -> float | None:
    """Return the mean of the `values` that are neither None nor NaN, or None if there are no such values."""
    known = [value for value in values if value is not None and not np.isnan(value)]
    return float(np.mean(known)) if known else None
