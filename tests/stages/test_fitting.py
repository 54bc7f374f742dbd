"""The stages' rules, fitted without Spark to mixtures that are known."""

from collections import Counter

import numpy as np
import pytest
from corpora import rows_of, topics_of

from sparktopics.config.sources import validate
from sparktopics.pipeline.counts import DocumentCounts
from sparktopics.stages.clusters.stage import fit_clusters
from sparktopics.stages.hierarchy.levels import resolve_levels
from sparktopics.stages.hierarchy.stage import fit_hierarchy
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.stages.strays.stage import fit_strays
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.ids import Ids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.vocabulary import Documents, Vocabulary

TERMS = 600


def survey_of(theta, phi, lengths, extra=()):
    rng, names = np.random.default_rng(0), [f"t{term}" for term in range(TERMS)]
    bags = np.array(
        [*(rng.multinomial(n, row / row.sum()) for n, row in zip(lengths, theta @ phi, strict=True)), *extra]
    )
    documents = Documents(rows_of(bags), bags.sum(1), np.zeros(len(bags), np.float32), np.zeros(len(bags), np.int8))
    vocabulary = Vocabulary(names, names, (bags > 0).sum(0), bags.sum(0) + 1, [], len(bags))
    topics = topics_of(phi.T * (lengths @ theta))
    reading = InferredBatch.infer(documents, vocabulary, topics)
    sums = reading.vectors.to_scipy(TERMS).T @ reading.memberships.to_scipy(len(phi))
    return FittingSample(
        vocabulary, topics, TopicCentroids(rows_of(sums.toarray()), len(phi)), reading, np.arange(len(bags))
    )


def block_topics(count):
    """Topics with 50 terms each of their own. The last terms are in none."""
    return np.pad(np.kron(np.eye(count), np.full(50, 0.02)), ((0, 0), (0, TERMS - 50 * count)))


def test_strays_are_flagged_but_neither_lengths_nor_mixtures():
    rng = np.random.default_rng(0)
    theta = np.eye(8)[rng.integers(0, 8, 2000)]
    theta[:200] = (theta[:200] + theta[200:400]) / 2
    lengths = (10 ** rng.uniform(1, 4, 2000)).astype(int)
    strays = [
        np.bincount([*rng.integers(400, TERMS, size), *rng.integers(0, 400, size // 5)], minlength=TERMS)
        for size in (30, 300)
    ]
    _, is_stray = fit_strays(survey_of(theta, block_topics(8), lengths, strays), validate({}))
    assert is_stray[-2:].all()
    for ordinary in (slice(200), lengths < 30, lengths > 3000):
        assert is_stray[:2000][ordinary].mean() < 0.02


@pytest.fixture(scope="module")
def fields():
    """Three fields of three topics that mix with each other, and a background topic in every document."""
    rng = np.random.default_rng(0)
    field, theta = np.repeat(range(3), 200), np.full((600, 10), 0.0)
    for row, first in enumerate(3 * field):
        theta[row, first : first + 3], theta[row, 9] = 0.85 * rng.dirichlet([0.7] * 3), 0.15
    return survey_of(theta, block_topics(10), np.full(600, 100)), field


def test_the_background_topic_is_recognised(fields):
    assert np.flatnonzero(fields[0].is_background).tolist() == [9]


def test_the_number_of_clusters_comes_from_the_corpus(fields):
    survey, field = fields
    rule = fit_clusters(survey, np.zeros(600, bool), validate({})).rule
    assert len(rule) == len(set(zip(field, rule.assign(survey.inferred), strict=True))) == 3


def test_topics_of_a_field_share_a_parent(fields):
    parents = fit_hierarchy(fields[0], validate({"levels": 3})).tree.paths[:9, 0]
    assert sorted(parents.reshape(3, 3).tolist()) == [[10] * 3, [11] * 3, [12] * 3]


@pytest.mark.parametrize(("topics", "levels"), [(1, ()), (3, ()), (4, (2,)), (25, (5,)), (100, (5, 22))])
def test_automatic_levels(topics, levels):
    assert resolve_levels(validate({}), topics) == levels


@pytest.mark.parametrize("levels", ["2", "3,5", "2,4,6,8"])
def test_every_node_has_documents_and_a_label_of_its_own(fields, levels):
    survey = fields[0]
    hierarchy = fit_hierarchy(survey, validate({"levels": levels}))
    leaves = hierarchy.tree.leaves(survey.inferred, survey.centroids.cosines(survey.inferred))
    census = DocumentCounts({}, Counter(), Counter(hierarchy.tree.paths[leaves].ravel().tolist()))
    nodes = census.hierarchy(hierarchy.table(Ids.first(30, 0))).to_pandas()
    assert nodes.query("size == 0")["node_id"].tolist() == [9]  # the background topic
    assert nodes.groupby("level")["size"].agg(["count", "sum"]).to_numpy().tolist() == [
        [int(count), 600] for count in [*levels.split(","), 10]
    ]
    assert not nodes.duplicated(["parent_id", "label"]).any()


def test_a_long_notice_in_a_third_of_the_documents_is_background():
    rng = np.random.default_rng(0)
    theta = np.zeros((900, 10))
    for row in range(900):
        theta[row, 3 * (row // 300) :][:3], theta[row, 9] = rng.dirichlet([0.7] * 3), row % 3 == 0
    assert np.flatnonzero(survey_of(theta, block_topics(10), np.full(900, 100)).is_background).tolist() == [9]


def test_a_small_languages_outlier_is_judged_on_that_languages_own_scale():
    rng = np.random.default_rng(0)
    stray = np.bincount([*rng.integers(400, TERMS, 45), *rng.integers(300, 400, 15)], minlength=TERMS)
    themes = np.append(rng.integers(0, 6, 900), rng.integers(6, 8, 99))
    survey = survey_of(np.eye(8)[themes], block_topics(8), np.full(999, 60), [stray])
    survey.inferred.documents.language[:] = np.repeat([1, 2], [900, 100])
    assert np.flatnonzero(fit_strays(survey, validate({}))[1]).tolist() == [999]
