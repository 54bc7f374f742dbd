import numpy as np
import pytest
from corpora import corpus_of, matched_distances, planted, rows_of

from sparktopics.config.sources import validate
from sparktopics.corpus import summing
from sparktopics.corpus.blocks import Corpus
from sparktopics.progress import Progress
from sparktopics.training.loop import train
from sparktopics.training.schedule import automatic_topics, has_settled


def trained(spark, bags, topics, partitions=2, **settings):
    with corpus_of(spark, bags, partitions) as corpus:
        return train(corpus, topics, validate(settings), Progress())


@pytest.mark.parametrize("model", ["lda", "plsa", "lda-vb", "lda-gibbs"])
def test_planted_topics_and_the_order_of_their_prior_are_recovered(spark, model):
    alpha = np.array([0.05] * 4 + [0.15] * 3 + [0.5])
    bags, phi = planted(alpha=alpha)
    effort = "thorough" if model == "lda-vb" else "standard"  # its prior moves a little in each round
    training = trained(spark, bags, 8, model=model, **{"training.effort": effort})
    distances, matched = matched_distances(training.topics.weights().T, phi)
    assert distances.max() < 0.12
    learned = training.topics.alpha[matched]
    assert learned[:4].max() < learned[4:7].min() <= learned[4:7].max() < learned[7]
    assert 0.5 < learned.sum() / alpha.sum() < 2
    assert training.converged
    assert [training.history[0].documents, training.history[-1].documents] == [1425, 1500]


@pytest.mark.parametrize("model", ["lda", "plsa", "lda-vb", "lda-gibbs"])
def test_twenty_topics_on_three_themes_leave_no_twins_and_no_remnants(spark, model):
    bags, phi = planted(documents=600, terms=200, topics=3, alpha=0.01)
    topics = trained(spark, bags, 20, model=model).topics
    sizes = np.sort(topics.tokens)
    assert (len(topics), sizes[-3] > 0.3 * bags.sum(), sizes[-6]) == (20, True, 0)
    assert matched_distances(topics.weights().T, phi)[0].max() < 0.1


def test_a_large_corpus_is_approached_through_a_sample(spark):
    bags, phi = planted(documents=50_000, terms=100, topics=4, length=20)
    training = trained(spark, bags, 4)
    sizes = [record.documents for record in training.history]
    assert sizes == sorted(sizes)
    assert sizes[0] < 20_000 < sizes[-1] == 50_000
    assert matched_distances(training.topics.weights().T, phi)[0].max() < 0.1


def test_neither_partitions_nor_a_shuffled_sum_change_the_model(spark, monkeypatch):
    bags, _ = planted(documents=300)
    direct = trained(spark, bags, 8, partitions=1, **{"training.max_rounds": 4}).topics
    monkeypatch.setattr(summing, "MOST_DIRECT_TASKS", 0)
    shuffled = trained(spark, bags, 8, partitions=7, **{"training.max_rounds": 4}).topics
    np.testing.assert_array_equal(shuffled.weights(), direct.weights())
    np.testing.assert_array_equal(shuffled.alpha, direct.alpha)


def test_running_out_of_rounds_is_reported(spark):
    training = trained(spark, planted(documents=300)[0], 8, **{"training.max_rounds": 2})
    assert (len(training.history), training.converged) == (2, False)
    assert "training.max_rounds" in training.progress.warnings[0]


@pytest.mark.parametrize("model", ["lda", "lda-vb", "lda-gibbs"])
def test_a_thousand_topics_on_fifty_documents_with_a_huge_count_stay_normalised(spark, model):
    bags, _ = planted(documents=50, length=8)
    bags[0, 0] = 100_000 if model == "lda-gibbs" else 10_000_000  # a sampler takes them one by one
    topics = trained(spark, bags, 1000, model=model, **{"training.max_rounds": 5}).topics
    np.testing.assert_allclose(topics.weights().sum(0), 1, rtol=1e-4)
    assert (topics.alpha > 0).all()
    assert topics.tokens.sum() == pytest.approx(bags.sum(), rel=0.01)


@pytest.mark.parametrize("model", ["lda", "plsa", "lda-vb", "lda-gibbs"])
def test_expert_labels_decide_between_two_ways_to_divide_a_corpus(spark, model):
    # Four themes, and two topics: only the labels can say which themes belong together.
    themes = np.arange(200) % 4
    bags = np.random.default_rng(0).poisson(2 * np.kron(np.eye(4), np.ones(10))[themes])
    for labels in (themes // 2, themes % 2):
        with corpus_of(spark, bags, labels=labels) as corpus:
            topics = train(corpus, 2, validate({"model": model}), Progress()).topics
        assert (topics.names, topics.mixtures(rows_of(bags)).first_indices.tolist()) == (("0", "1"), labels.tolist())


def test_settling():
    assert not has_settled([100, 100], 0.01, patience=2)
    assert not has_settled([100, 105, 97], 0.01, patience=2)
    assert has_settled([100, 99.5, 99], 0.01, patience=2)


@pytest.mark.parametrize(
    ("documents", "terms", "topics"), [(1, 2, 1), (20, 500, 4), (200_000, 50_000, 158), (10**9, 10**5, 500)]
)
def test_automatic_topics(documents, terms, topics):
    assert automatic_topics(Corpus(None, range(terms), documents, 0, 0), validate({})) == topics


def test_a_thorough_run_is_longer_and_as_true(spark):
    bags, phi = planted()
    training = trained(spark, bags, 8, **{"training.effort": "thorough"})
    assert len(training.history) > 40
    assert [record.documents for record in training.history[-3:]] == [1425, 1500, 1500]
    assert matched_distances(training.topics.weights().T, phi)[0].max() < 0.1
