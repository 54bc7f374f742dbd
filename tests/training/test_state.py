"""The models whose documents keep a state."""

from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from corpora import corpus_of, planted

from sparktopics import SettingsError, SparkTopicsError
from sparktopics.config.sources import validate
from sparktopics.corpus.blocks import Corpus
from sparktopics.progress import Progress
from sparktopics.storage.hadoop import locate
from sparktopics.training import loop, passes
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.loop import train


class LosingCaches(Progress):
    """As if every executor died after every round, so that tasks must be run again."""

    def __init__(self, spark):
        super().__init__()
        self.context = spark.sparkContext

    def finished_round(self, record):
        for cached in list(self.context._jsc.getPersistentRDDs().values()):
            cached.unpersist(True)


@pytest.mark.parametrize("model", ["lda-vb", "lda-gibbs"])
def test_replayed_rounds_and_checkpoints_change_nothing(spark, tmp_path, monkeypatch, model):
    settings = validate({"model": model})
    with corpus_of(spark, planted(documents=300)[0], partitions=3) as corpus:
        calm = train(corpus, 8, settings, Progress())
        monkeypatch.setattr(passes, "ROUNDS_PER_CHECKPOINT", 3)
        saved_on_executors = train(corpus, 8, settings, Progress())
        assert len(spark.sparkContext._jsc.getPersistentRDDs()) == 1
        troubled = train(corpus, 8, settings, LosingCaches(spark), CheckpointStore(spark, locate(spark, str(tmp_path))))
    assert len(list(tmp_path.iterdir())) == 2  # the last checkpoint, and its records
    for other in (saved_on_executors, troubled):
        np.testing.assert_array_equal(other.topics.weights(), calm.topics.weights())
        np.testing.assert_array_equal(other.topics.alpha, calm.topics.alpha)


@pytest.mark.parametrize("model", ["lda-vb", "lda-gibbs"])
def test_cores_that_go_in_the_middle_of_a_round_take_no_documents_with_them(spark, monkeypatch, model):
    cores = cycle([2, 1])  # for the E-step, and then for adding up its statistics
    settings = validate({"model": model, "training.max_rounds": 3})
    with corpus_of(spark, planted(documents=100)[0]) as corpus:
        chain = passes.Chain(corpus.blocks, corpus.documents, loop._WITH_STATE[model])
        training = loop._begin(corpus, 4, settings, Progress(), None)
        monkeypatch.setattr(type(spark.sparkContext), "defaultParallelism", property(lambda _: next(cores)))
        with chain:
            training.run_round(training.topics, chain, training.method.forming)
    assert training.history[0].documents == 100


@pytest.mark.parametrize("model", ["lda", "lda-vb"])
def test_a_round_that_misses_documents_ends_the_run(spark, model):
    with (
        corpus_of(spark, planted(documents=100)[0]) as corpus,
        pytest.raises(SparkTopicsError, match="Round 1 saw 100 documents, but should have seen 101"),
    ):
        train(replace(corpus, documents=101), 4, validate({"model": model}), Progress())


def test_a_refit_has_converged_only_once_its_perplexity_has_settled(spark):
    with corpus_of(spark, planted(documents=300)[0]) as corpus:
        sample, settings = corpus.sample(1.0).documents, validate({})
        start = train(corpus, 8, settings, Progress()).topics
        short, long = (loop.refit(corpus, sample, start, moved, settings, Progress()) for moved in (0.01, 1.0))
    assert not short.converged
    assert long.converged
    assert all(each.training_perplexity > 1 for each in long.history[:-1])


def test_the_history_of_variational_em_shows_a_rising_bound(spark):
    with corpus_of(spark, planted(documents=300)[0]) as corpus:
        *bounds, closing = (r.bound for r in train(corpus, 12, validate({"model": "lda-vb"}), Progress()).history)
    assert (len(bounds) > 5, np.diff(bounds).min() > 0, closing) == (True, True, None)


def test_a_dense_table_past_the_limit_is_refused_at_once():
    with pytest.raises(SettingsError, match="200,000 x 1,000 is over its limit"):
        train(Corpus(None, range(200_000), 1, 1, 1), 1000, validate({"model": "lda-gibbs"}), Progress())


class Killed(Exception):
    pass


class KilledAfter(Progress):
    def __init__(self, rounds):
        super().__init__()
        self.rounds = rounds

    def finished_round(self, record):
        if record.number == self.rounds:
            raise Killed


@pytest.mark.parametrize(("model", "stops"), [("lda", (1, 4, 12)), ("lda-vb", (3,)), ("lda-gibbs", (9, 14))])
def test_a_training_that_was_killed_resumes_to_the_same_result(spark, tmp_path, monkeypatch, model, stops):
    monkeypatch.setattr(CheckpointStore, "is_due", lambda *_: True)
    monkeypatch.setattr("sparktopics.training.loop._MOST_TOKENS_UNFORMED", 0)
    settings, folder = validate({"model": model}), locate(spark, str(tmp_path))
    bags, _ = planted(documents=50_000, terms=100, topics=4, length=20) if model == "lda" else planted(documents=300)
    with corpus_of(spark, bags) as corpus:
        unbroken = train(corpus, 6, settings, Progress())
        for stop in stops:
            with pytest.raises(Killed):
                train(corpus, 6, settings, KilledAfter(stop), CheckpointStore(spark, folder))
        resumed = train(corpus, 6, settings, KilledAfter(stop), CheckpointStore(spark, folder))
    assert resumed.facts["resumed_after"] == stop
    assert [replace(r, seconds=0) for r in resumed.history] == [replace(r, seconds=0) for r in unbroken.history]
    np.testing.assert_array_equal(resumed.topics.weights(), unbroken.topics.weights())
