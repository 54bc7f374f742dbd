"""Whole trainings and refits, without Spark. test_passes.py checks that Spark gives the same."""

from dataclasses import replace

import numpy as np
import pytest
from corpora import matched_distances, planted, rows_of

from sparktopics import SparkTopicsError
from sparktopics.config.sources import validate
from sparktopics.progress import Progress
from sparktopics.topics.algorithms import TOPIC_MODELS
from sparktopics.training.trainer import refit, train

every_model = pytest.mark.parametrize("model", TOPIC_MODELS)


def worst_distance(topics, phi):
    distances, _ = matched_distances(topics.weights().T, phi)
    return distances.max()


@every_model
def test_planted_topics_and_the_order_of_their_prior_are_recovered(train_locally, model):
    alpha = np.array([0.05] * 4 + [0.15] * 3 + [0.5])
    bags, phi = planted(alpha=alpha)
    effort = "thorough" if model == "lda-vb" else "standard"  # its prior moves a little in each round
    result = train_locally(bags, 8, {"model": model, "training.effort": effort})
    distances, matched = matched_distances(result.topics.weights().T, phi)
    assert distances.max() < 0.12
    learnt = result.topics.alpha[matched]
    assert learnt[:4].max() < learnt[4:7].min()
    assert learnt[4:7].max() < learnt[7]
    assert 0.5 < learnt.sum() / alpha.sum() < 2
    assert result.converged
    assert result.history[0].documents == 1425
    assert result.history[-1].documents == 1500


@every_model
def test_twenty_topics_on_three_themes_leave_no_duplicates_and_no_tiny_topics(train_locally, model):
    bags, phi = planted(documents=600, terms=200, topics=3, alpha=0.01)
    topics = train_locally(bags, 20, {"model": model}).topics
    sizes = np.sort(topics.tokens)
    assert len(topics) == 20
    assert sizes[-3] > 0.3 * bags.sum()
    assert sizes[-6] == 0
    assert worst_distance(topics, phi) < 0.1


def test_a_large_corpus_is_approached_through_a_sample(train_locally, large_planted):
    bags, phi = large_planted
    result = train_locally(bags, 4)
    sizes = [record.documents for record in result.history]
    assert sizes == sorted(sizes)
    assert sizes[0] < 20_000
    assert sizes[-1] == 50_000
    assert worst_distance(result.topics, phi) < 0.1


def test_running_out_of_rounds_is_reported(local_corpus):
    progress = Progress()
    result = train(local_corpus(planted(documents=300)[0]), 8, validate({"training.max_rounds": 2}), progress)
    assert len(result.history) == 2
    assert not result.converged
    assert "training.max_rounds" in progress.warnings[0]


@pytest.mark.parametrize("model", ["lda", "lda-vb", "lda-gibbs"])
def test_a_thousand_topics_on_fifty_documents_with_a_huge_count_stay_normalised(train_locally, model):
    bags, _ = planted(documents=50, length=8)
    bags[0, 0] = 100_000 if model == "lda-gibbs" else 10_000_000  # a sampler takes them one by one
    topics = train_locally(bags, 1000, {"model": model, "training.max_rounds": 5}).topics
    np.testing.assert_allclose(topics.weights().sum(0), 1, rtol=1e-4)
    assert (topics.alpha > 0).all()
    assert topics.tokens.sum() == pytest.approx(bags.sum(), rel=0.01)


@every_model
@pytest.mark.parametrize("label_of_theme", [[0, 0, 1, 1], [0, 1, 0, 1]])
def test_expert_labels_decide_between_two_ways_to_divide_a_corpus(local_corpus, model, label_of_theme):
    # Four themes, and two topics: only the labels can say which themes belong together.
    themes = np.arange(200) % 4
    bags = np.random.default_rng(0).poisson(2 * np.kron(np.eye(4), np.ones(10))[themes])
    labels = np.take(label_of_theme, themes)
    topics = train(local_corpus(bags, labels), 2, validate({"model": model}), Progress()).topics
    assert topics.names == ("0", "1")
    assert topics.mixtures(rows_of(bags)).first_indices.tolist() == labels.tolist()


def test_a_thorough_run_is_longer_and_as_true(train_locally):
    bags, phi = planted()
    result = train_locally(bags, 8, {"training.effort": "thorough"})
    assert len(result.history) > 40
    assert [record.documents for record in result.history[-3:]] == [1425, 1500, 1500]
    assert worst_distance(result.topics, phi) < 0.1


def test_the_history_of_variational_em_shows_a_rising_bound(train_locally):
    *rounds, closing = train_locally(planted(documents=300)[0], 12, {"model": "lda-vb"}).history
    assert len(rounds) > 5
    assert np.diff([record.bound for record in rounds]).min() > 0
    assert closing.bound is None


@pytest.mark.parametrize("model", ["lda", "lda-vb"])
def test_a_round_that_misses_documents_ends_the_run(local_corpus, model):
    corpus = replace(local_corpus(planted(documents=100)[0]), documents=101)
    with pytest.raises(SparkTopicsError, match="Round 1 saw 100 documents, but should have seen 101"):
        train(corpus, 4, validate({"model": model}), Progress())


def test_a_refit_has_converged_only_once_its_perplexity_has_settled(local_corpus):
    corpus = local_corpus(planted(documents=300)[0])
    sample = corpus.sample(1.0).documents
    settings = validate({})
    start = train(corpus, 8, settings, Progress()).topics
    short = refit(corpus, sample, start, 0.01, settings, Progress())
    long = refit(corpus, sample, start, 1.0, settings, Progress())
    assert not short.converged
    assert long.converged
    assert all(record.training_perplexity > 1 for record in long.history[:-1])
