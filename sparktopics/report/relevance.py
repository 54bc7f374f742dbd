"""The terms worth showing of each topic (Sievert and Shirley, LDAvis, 2014)."""

import numpy as np

from sparktopics.kernels.csr import CSR
from sparktopics.topics.labels import LEAST_TOKENS
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary

#: The places of the report's slider.
_LAMBDAS = np.linspace(0, 1, 11, dtype=np.float32)[:, None]
#: A search finds a term in the topics that have this share of its uses.
_SEARCH_SHARE = 0.1


def relevant_counts(topics: Topics, vocabulary: Vocabulary, best: int, searchable: int) -> CSR:
    """K x W expected tokens, but only of some terms.

    Those are each topic's `best` by ln p(w | k) - (1 - lambda) ln p(w) for any lambda, and its part of the
    `searchable` most frequent terms.
    """
    counts = CSR.from_scipy(topics.counts.to_scipy(len(topics)).T)
    counts = counts.where(counts.data >= LEAST_TOKENS)
    totals = vocabulary.token_counts[counts.indices]
    keep = (counts.indices < searchable) & (counts.data >= _SEARCH_SHARE * totals)
    own, overall = np.log(counts.data), np.log(totals, dtype=np.float32)
    for first, last in zip(counts.indptr, counts.indptr[1:], strict=False):
        if last - first <= best:
            keep[first:last] = True
        else:
            relevance = own[first:last] - (1 - _LAMBDAS) * overall[first:last]
            keep[first + np.argpartition(relevance, -best, axis=1)[:, -best:]] = True
    return counts.where(keep)
