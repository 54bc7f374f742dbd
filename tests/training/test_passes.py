"""Rounds on Spark: nothing that Spark does changes the topics, and nothing piles up."""

import os
from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from corpora import corpus_of, planted, topics_of

from sparktopics.config.sources import validate
from sparktopics.corpus import summing
from sparktopics.progress import Progress
from sparktopics.storage.hadoop import locate
from sparktopics.topics.rounds import RoundParams
from sparktopics.training import passes, phases
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.trainer import train

models_with_state = pytest.mark.parametrize("model", ["lda-vb", "lda-gibbs"])


def assert_same_topics(found, expected):
    np.testing.assert_array_equal(found.weights(), expected.weights())
    np.testing.assert_array_equal(found.alpha, expected.alpha)


def cached_rdds(spark):
    return list(spark.sparkContext._jsc.getPersistentRDDs().values())


def test_neither_partitions_nor_a_shuffled_sum_change_the_model(spark, monkeypatch):
    bags, _ = planted(documents=300)
    settings = validate({"training.max_rounds": 4})
    with corpus_of(spark, bags, partitions=1) as corpus:
        direct = train(corpus, 8, settings, Progress())
    monkeypatch.setattr(summing, "SUMMING", replace(summing.SUMMING, max_direct_tasks=0))
    with corpus_of(spark, bags, partitions=7) as corpus:
        shuffled = train(corpus, 8, settings, Progress())
    assert_same_topics(shuffled.topics, direct.topics)


def test_a_cached_sample_on_spark_gives_the_same_topics_as_one_in_memory(spark, train_locally, large_planted):
    bags, _ = large_planted
    given = {"training.max_rounds": 3}
    with corpus_of(spark, bags) as corpus:
        on_spark = train(corpus, 4, validate(given), Progress())
    assert on_spark.history[0].documents < 20_000
    assert_same_topics(on_spark.topics, train_locally(bags, 4, given).topics)


def test_labels_on_spark_seed_the_same_topics_as_in_memory(spark, local_corpus):
    bags, _ = planted(documents=100)
    labels = np.arange(100) % 3
    settings = validate({"training.max_rounds": 1})
    with corpus_of(spark, bags, labels=labels) as corpus:
        on_spark = train(corpus, 4, settings, Progress())
    assert_same_topics(on_spark.topics, train(local_corpus(bags, labels), 4, settings, Progress()).topics)


class LosingCaches(Progress):
    """As if every executor died after every round, so that tasks must be run again."""

    def __init__(self, spark):
        super().__init__()
        self.spark = spark

    def finished_round(self, record):
        for rdd in cached_rdds(self.spark):
            rdd.unpersist(True)


@models_with_state
def test_replayed_rounds_and_checkpoints_change_nothing(spark, tmp_path, monkeypatch, model):
    settings = validate({"model": model, "training.max_rounds": 7})  # enough to cut the lineage twice
    store = CheckpointStore(spark, locate(spark, str(tmp_path)))
    with corpus_of(spark, planted(documents=300)[0], partitions=3) as corpus:
        calm = train(corpus, 8, settings, Progress())
        monkeypatch.setattr(passes, "ROUNDS_PER_CHECKPOINT", 3)
        saved_on_executors = train(corpus, 8, settings, Progress())
        assert len(cached_rdds(spark)) == 1  # the corpus
        troubled = train(corpus, 8, settings, LosingCaches(spark), store)
    assert len(list(tmp_path.iterdir())) == 2  # the last checkpoint, and its documents' state
    assert_same_topics(saved_on_executors.topics, calm.topics)
    assert_same_topics(troubled.topics, calm.topics)


@models_with_state
def test_cores_that_go_in_the_middle_of_a_round_take_no_documents_with_them(spark, monkeypatch, model):
    cores = cycle([2, 1])  # for the E-step, and then for adding up its statistics
    topics = topics_of(np.ones((400, 4)), kind=model)
    params = RoundParams(topics.topic_model.forming, blend=0.0, min_key=0.0, salt=0)
    with (
        corpus_of(spark, planted(documents=100)[0]) as corpus,
        passes.open_pass(corpus, topics.topic_model) as documents,
    ):
        monkeypatch.setattr(type(spark.sparkContext), "defaultParallelism", property(lambda _: next(cores)))
        statistics = documents.e_step(topics.topic_model, topics, params)
    assert statistics.documents.tolist() == [100]


class CountingResources(Progress):
    """After each round, notes the number of caches, the number of broadcasts' files, and the longest lineage."""

    def __init__(self, spark):
        super().__init__()
        self.spark = spark
        self.by_round = []

    def finished_round(self, record):
        caches = cached_rdds(self.spark)
        broadcasts = os.listdir(self.spark.sparkContext._temp_dir)
        lineage = max(rdd.toDebugString().count("\n") for rdd in caches)
        self.by_round.append([len(caches), len(broadcasts), lineage])


@pytest.mark.parametrize("model", ["lda", "lda-gibbs"])
def test_caches_broadcasts_and_lineage_stay_flat_with_no_checkpoint_folder(spark, monkeypatch, model):
    monkeypatch.setattr(phases, "has_settled", lambda *_: False)
    monkeypatch.setattr(passes, "ROUNDS_PER_CHECKPOINT", 3)
    progress = CountingResources(spark)
    with corpus_of(spark, planted(documents=40)[0]) as corpus:
        train(corpus, 3, validate({"model": model, "training.max_rounds": 16}), progress)
    resources = np.array(progress.by_round)
    assert len(resources) == 16
    assert (resources[9:].max(0) <= resources[:9].max(0)).all()
