"""The terms worth showing of each topic (Sievert and Shirley, LDAvis, 2014)."""

import numpy as np

from sparktopics.kernels.sparse import Rows
from sparktopics.model.labels import LEAST_TOKENS
from sparktopics.model.topics import Topics
from sparktopics.model.vocabulary import Vocabulary

#: The places of the report's slider.
_LAMBDAS = np.linspace(0, 1, 11, dtype=np.float32)[:, None]
#: A search finds a term in the topics that have this share of its uses.
_SEARCH_SHARE = 0.1


def telling_counts(topics: Topics, vocabulary: Vocabulary, best: int, searchable: int) -> Rows:
    """K x W expected tokens, but only of some terms.

    Those are each topic's `best` by ln p(w | k) - (1 - lambda) ln p(w) for any lambda, and its part of the
    `searchable` most frequent terms.
    """
    counts = Rows.of(topics.counts.matrix(len(topics)).T)
    counts = counts.where(counts.values >= LEAST_TOKENS)
    totals = vocabulary.token_counts[counts.columns]
    keep = (counts.columns < searchable) & (counts.values >= _SEARCH_SHARE * totals)
    own, overall = np.log(counts.values), np.log(totals, dtype=np.float32)
    for first, last in zip(counts.starts, counts.starts[1:], strict=False):
        if last - first <= best:
            keep[first:last] = True
        else:
            relevance = own[first:last] - (1 - _LAMBDAS) * overall[first:last]
            keep[first + np.argpartition(relevance, -best, axis=1)[:, -best:]] = True
    return counts.where(keep)
