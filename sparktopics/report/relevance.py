"""Choosing the terms of each topic that the report carries, as it has no room for all of them.

The report ranks a topic's terms by *relevance* (Sievert and Shirley, LDAvis, 2014):

    relevance(w, k) = ln p(w | k) - (1 - lambda) ln p(w)

Its reader sets lambda with a slider, from 0 (the terms most peculiar to the topic) to 1 (its most frequent).
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sparktopics.kernels.csr import CSR
from sparktopics.topics.labels import LABELS
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary


@dataclass(frozen=True)
class RelevanceConstants:
    """Which terms the report's slider and search can reach."""

    #: The values of lambda, which must be those of the slider in page/detail.js. More need more terms in the page.
    slider_positions: int = 11
    #: A search finds a term in the topics that have this share of its tokens. Lower finds it in more topics, where it
    #: matters less, and makes the page larger.
    min_search_share: float = 0.1


RELEVANCE = RelevanceConstants()


def relevant_counts(topics: Topics, vocabulary: Vocabulary, best: int, searchable: int) -> CSR:
    """Return K x W expected tokens, with only the entries that the report needs.

    Args:
        topics: The K topics.
        vocabulary: Their W terms, those in the most documents first.
        best: Each topic keeps this many of its most relevant terms, for each position of the slider.
        searchable: This many of the first terms are also kept, in the topics where a search should find them.
    """
    counts = CSR.from_scipy(topics.counts.to_scipy(len(topics)).T)
    counts = counts.where(counts.data >= LABELS.min_tokens)
    corpus_counts = vocabulary.token_counts[counts.indices]
    keep = (counts.indices < searchable) & (counts.data >= RELEVANCE.min_search_share * corpus_counts)

    # Counts serve for probabilities: within a topic, their logarithms differ by a constant.
    log_in_topic = np.log(counts.data)
    log_in_corpus = np.log(corpus_counts, dtype=np.float32)
    lambdas = np.linspace(0, 1, RELEVANCE.slider_positions, dtype=np.float32)[:, None]
    for start, end in pairwise(counts.indptr):
        if end - start <= best:
            keep[start:end] = True
        else:
            relevance = log_in_topic[start:end] - (1 - lambdas) * log_in_corpus[start:end]  # lambdas x terms
            keep[start + np.argpartition(relevance, -best, axis=1)[:, -best:]] = True
    return counts.where(keep)
