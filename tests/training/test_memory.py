"""The memory that training asks for, and the refusal of a model that would not fit."""

import numpy as np
import pytest
from corpora import corpus_of, planted

from sparktopics import SettingsError
from sparktopics.config.sources import validate
from sparktopics.corpus.blocks import Corpus
from sparktopics.corpus.summing import sum_partitions
from sparktopics.progress import Progress
from sparktopics.training import memory
from sparktopics.training.trainer import train


@pytest.fixture
def context_settings(spark):
    """The settings that the context reads again for each job. They are put back afterwards."""
    conf = spark.sparkContext._jsc.sc().conf()
    before = {name: conf.get(name) for name, _ in spark.sparkContext.getConf().getAll()}
    yield conf
    for name, _ in spark.sparkContext.getConf().getAll():
        if name in before:
            conf.set(name, before[name])
        else:
            conf.remove(name)


def test_sixty_four_tasks_send_the_driver_one_sum(spark, context_settings):
    context_settings.set("spark.default.parallelism", "64").set("spark.driver.maxResultSize", "2m")
    data = spark.sparkContext.parallelize(range(64), 64)
    (total,) = sum_partitions(data, lambda part: [np.full(100_000, len(list(part)))])  # 0.8 MB from each
    assert set(total) == {64}


def test_a_high_default_parallelism_is_not_taken_for_as_many_workers(spark, context_settings, monkeypatch):
    monkeypatch.setattr(memory, "machine_memory", lambda: 2**30)
    with corpus_of(spark, planted(documents=40)[0], partitions=8) as corpus:
        context_settings.set("spark.default.parallelism", "200")
        assert len(train(corpus, 2, validate({"training.max_rounds": 1}), Progress()).topics) == 2


class NoRounds(Progress):
    def finished_round(self, record):
        pytest.fail("A round was run.")


def test_a_model_too_large_for_the_memory_is_refused_before_round_one(spark, context_settings, monkeypatch):
    with corpus_of(spark, planted(documents=300)[0]) as corpus:

        def refusal():
            with pytest.raises(SettingsError, match=r"A model of 100 topics and 400 terms needs at least") as caught:
                train(corpus, 100, validate({}), NoRounds())
            return str(caught.value)

        monkeypatch.setattr(memory, "machine_memory", lambda: 2**29)
        assert "the machine's memory" in refusal()
        monkeypatch.setattr(memory, "expected_nonzeros", lambda *_: 2e8)
        assert "spark.driver.memory" in refusal()
        context_settings.set("spark.driver.maxResultSize", "100m")
        assert "763 MB of spark.driver.maxResultSize, which is 100 MB" in refusal()


def test_a_dense_table_past_the_limit_is_refused_at_once():
    corpus = Corpus(blocks=None, vocabulary=range(200_000), documents=1, nonzeros=1, tokens=1)
    with pytest.raises(SettingsError, match="200,000 x 1,000 is over its limit"):
        train(corpus, 1000, validate({"model": "lda-gibbs"}), Progress())
