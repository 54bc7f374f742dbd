"""The sampler against posteriors that are worked out by listing every assignment."""

import math
from itertools import product

import numpy as np
import pytest
from corpora import rows_of, topics_of
from scipy.special import gammaln, softmax

from sparktopics.kernels.gibbs import UNASSIGNED_TOPIC, GibbsCounts, GibbsParams, add_assignments, sweep
from sparktopics.kernels.simd import WIDTH
from sparktopics.topics import gibbs
from sparktopics.topics.model import TOPICS
from sparktopics.topics.rounds import PartitionState, RoundParams


def exact_posterior(bags, alpha, beta):
    """p(z | w), for z in the order of `product`."""
    documents, terms = (np.repeat(axis, bags[bags > 0]) for axis in np.nonzero(bags))
    logs = []
    for z in product(range(len(alpha)), repeat=len(terms)):
        by_term = np.zeros((bags.shape[1], len(alpha)))
        by_document = np.zeros((len(bags), len(alpha)))
        np.add.at(by_term, (terms, z), 1)
        np.add.at(by_document, (documents, z), 1)
        words = gammaln(by_term + beta).sum() - gammaln(by_term.sum(0) + bags.shape[1] * beta).sum()
        logs.append(words + gammaln(by_document + alpha).sum())
    return softmax(logs)


def total_variation(states, topics, posterior):
    numbers = np.ravel_multi_index(np.array(states).T, (topics,) * len(states[0]))
    return np.abs(np.bincount(numbers, minlength=len(posterior)) / len(states) - posterior).sum() / 2


@pytest.mark.parametrize(
    ("bags", "alpha"),
    [([[2, 1, 0], [0, 1, 1]], [0.2, 0.7]), ([[1, 1]], np.linspace(0.02, 0.6, 19))],
    ids=["five tokens", "more topics than lanes"],
)
def test_sweeps_visit_each_assignment_as_often_as_the_posterior_says(bags, alpha):
    bags = np.array(bags)
    alpha = np.array(alpha, np.float32)
    beta = 0.3
    by_term = np.zeros(bags.shape[1] * WIDTH * math.ceil(len(alpha) / WIDTH), np.float32)
    counts = GibbsCounts(by_term, np.full(len(alpha), bags.shape[1] * beta), beta, alpha)
    rows = rows_of(bags)
    keys = np.arange(len(bags), dtype=np.uint64)
    assigned = np.full(bags.sum(), UNASSIGNED_TOPIC, np.int16)
    states = []
    for salt in range(150_000):
        sweep(rows, keys, salt, assigned, counts)
        states.append(assigned.tolist())
    assert total_variation(states, len(alpha), exact_posterior(bags, alpha, beta)) < 0.025


def test_the_rounds_of_one_partition_follow_the_exact_posterior():
    bags = np.array([[2, 1, 0], [0, 1, 1]])
    alpha = np.array([0.3, 0.8])
    part = PartitionState(rows_of(bags), np.array([0.1, 0.2]))
    topics = topics_of(np.zeros((3, 2)), alpha)
    states = []
    for number in range(3000):
        part, statistics = gibbs.advance([part], topics, RoundParams(GibbsParams(60, 1), 0.0, 0.0, 100 * number))
        topics = topics_of(statistics.won.toarray() / 64, alpha)
        states.append(part.state[0].tolist())
    assert total_variation(states, 2, exact_posterior(bags, alpha, TOPICS.beta)) < 0.05


def test_statistics_count_tokens_and_expected_tables():
    counts = np.zeros((2, 2), np.int64)
    table_counts = np.zeros(2, np.int64)
    assigned = np.array([0, 0, 0, 1], np.int16)
    alpha = np.array([1, 5], np.float32)
    add_assignments(rows_of([[2, 2]]), assigned, alpha, 60, counts, table_counts)
    assert counts.tolist() == [[120, 0], [60, 60]]
    assert table_counts.tolist() == [60 + 30 + 20, 60]  # 1/1 + 1/2 + 1/3 for the three tokens of the first topic
