"""Which terms the report carries for its relevance slider."""

import numpy as np
import pytest
from corpora import topics_of

from sparktopics.report.relevance import relevant_counts
from sparktopics.topics.vocabulary import Vocabulary


@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_the_few_terms_that_are_kept_hold_the_best_for_any_relevance(weight):
    counts = np.random.default_rng(0).gamma(0.3, 40, (200, 4)) + 0.5  # W x K
    names = list(map(str, range(200)))
    totals = counts.sum(1)
    kept = relevant_counts(topics_of(counts), Vocabulary(names, names, totals, totals, [], 1), 5, 0).to_dense(200)
    relevance = weight * np.log(counts / counts.sum(0)) + (1 - weight) * np.log(counts / totals[:, None])
    best = np.argsort(-relevance, axis=0)[:5]
    assert np.take_along_axis(kept.T, best, 0).all()
    assert np.count_nonzero(kept) < 100
