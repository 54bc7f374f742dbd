"""What training asks of the driver."""

import os

import numpy as np
import pytest
from corpora import corpus_of, planted

from sparktopics import SettingsError
from sparktopics.config.sources import validate
from sparktopics.corpus.summing import sum_partitions
from sparktopics.progress import Progress
from sparktopics.training import memory, passes, rounds
from sparktopics.training.loop import train


@pytest.fixture
def context_settings(spark):
    """Those that the context reads again for each job."""
    conf = spark.sparkContext._jsc.sc().conf()
    before = {name: conf.get(name) for name, _ in spark.sparkContext.getConf().getAll()}
    yield conf
    for name, _ in spark.sparkContext.getConf().getAll():
        conf.set(name, before[name]) if name in before else conf.remove(name)


def test_sixty_four_tasks_send_the_driver_one_sum(spark, context_settings):
    context_settings.set("spark.default.parallelism", "64").set("spark.driver.maxResultSize", "2m")
    data = spark.sparkContext.parallelize(range(64), 64)
    (total,) = sum_partitions(data, lambda part: [np.full(100_000, len(list(part)))])  # 0.8 MB from each
    assert set(total) == {64}


class Watching(Progress):
    def __init__(self, spark):
        super().__init__()
        self.context, self.held = spark.sparkContext, []

    def finished_round(self, record):
        caches = self.context._jsc.getPersistentRDDs().values()
        lineage = max(cache.toDebugString().count("\n") for cache in caches)
        self.held.append((len(caches), len(os.listdir(self.context._temp_dir)), lineage))


@pytest.mark.parametrize("model", ["lda", "lda-gibbs"])
def test_caches_broadcasts_and_lineage_stay_flat_with_no_checkpoint_folder(spark, monkeypatch, model):
    monkeypatch.setattr(rounds, "has_settled", lambda *_: False)
    monkeypatch.setattr(passes, "ROUNDS_PER_CHECKPOINT", 3)
    with corpus_of(spark, planted(documents=40)[0]) as corpus:
        train(corpus, 3, validate({"model": model, "training.max_rounds": 16}), watching := Watching(spark))
    held = np.array(watching.held)
    assert (len(held), (held[9:].max(0) <= held[:9].max(0)).all()) == (16, True)


def test_a_high_default_parallelism_is_not_taken_for_as_many_workers(spark, context_settings, monkeypatch):
    monkeypatch.setattr(memory, "machine_memory", lambda: 2**30)
    with corpus_of(spark, planted(documents=40)[0], partitions=8) as corpus:
        context_settings.set("spark.default.parallelism", "200")
        assert len(train(corpus, 2, validate({"training.max_rounds": 1}), Progress()).topics) == 2


def test_a_model_too_large_for_the_memory_is_refused_before_round_one(spark, context_settings, monkeypatch):
    with corpus_of(spark, planted(documents=300)[0]) as corpus:

        def refusal():
            with pytest.raises(SettingsError, match=r"A model of 100 topics and 400 terms needs at least") as caught:
                train(corpus, 100, validate({}), watching := Watching(spark))
            assert watching.held == []
            return str(caught.value)

        monkeypatch.setattr(memory, "machine_memory", lambda: 2**29)
        assert "the machine's memory" in refusal()
        monkeypatch.setattr(memory, "expected_nonzeros", lambda *_: 2e8)
        assert "spark.driver.memory" in refusal()
        context_settings.set("spark.driver.maxResultSize", "100m")
        assert "763 MB of spark.driver.maxResultSize, which is 100 MB" in refusal()
