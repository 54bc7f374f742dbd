"""Fitting samples whose topic mixtures are known, so that stages can be fitted without Spark."""

from functools import cache

import numpy as np
from corpora import rows_of, topics_of

from sparktopics.config.sources import validate
from sparktopics.stages.interface import Batch, FitContext
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.stages.zones.gamma import Gamma
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.ids import Ids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.vocabulary import Documents, Vocabulary

TERMS = 600
#: Three topics, of which the first is in the low zone.
GAMMA = Gamma(np.array([0.1, 0.25, 0.5], np.float32), is_low=np.array([True, False, False]))


def block_topics(count):
    """Topics with 50 terms each of their own. The last terms are in none."""
    return np.pad(np.kron(np.eye(count), np.full(50, 0.02)), ((0, 0), (0, TERMS - 50 * count)))


def planted_sample(theta, phi, lengths, extra=()):
    """Documents of these lengths, drawn from the mixtures `theta` of the topics `phi`; then the `extra` bags."""
    rng = np.random.default_rng(0)
    drawn = [rng.multinomial(length, row / row.sum()) for length, row in zip(lengths, theta @ phi, strict=True)]
    bags = np.array([*drawn, *extra])
    names = [f"t{term}" for term in range(TERMS)]
    documents = Documents(rows_of(bags), bags.sum(1), np.zeros(len(bags), np.float32), np.zeros(len(bags), np.int8))
    vocabulary = Vocabulary(names, names, (bags > 0).sum(0), bags.sum(0) + 1, [], len(bags))
    topics = topics_of(phi.T * (lengths @ theta))
    inferred = InferredBatch.infer(documents, vocabulary, topics)
    sums = inferred.vectors.to_scipy(TERMS).T @ inferred.memberships.to_scipy(len(phi))
    centroids = TopicCentroids(rows_of(sums.toarray()), len(phi))
    return FittingSample(vocabulary, topics, centroids, inferred, np.arange(len(bags)))


#: The subject of each document of `three_subjects`.
SUBJECTS = np.repeat(range(3), 200)


@cache
def three_subjects():
    """Three subjects of three topics that mix with each other, and a tenth, background topic in every document."""
    rng = np.random.default_rng(0)
    theta = np.zeros((len(SUBJECTS), 10))
    theta[:, 9] = 0.15
    for row, first in enumerate(3 * SUBJECTS):
        theta[row, first : first + 3] = 0.85 * rng.dirichlet([0.7] * 3)
    return planted_sample(theta, block_topics(10), np.full(len(SUBJECTS), 100))


def context_for(sample, settings=None, train_upper_models=None):
    return FitContext(sample, validate(settings or {}), train_upper_models)


def batch_with(inferred, cosines):
    """For a stage that reads nothing else. Ids are the indices."""
    return Batch(None, inferred, np.array(cosines, np.float32), None, None, None, None, (), Ids.first(100, 100))
