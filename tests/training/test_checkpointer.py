from dataclasses import replace

import numpy as np
import pytest
from corpora import corpus_of, planted

from sparktopics.config.sources import validate
from sparktopics.progress import Progress
from sparktopics.storage.hadoop import locate
from sparktopics.storage.local import LocalLocation
from sparktopics.topics import gibbs
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.training.trainer import train


class Killed(Exception):
    pass


class KilledAfter(Progress):
    def __init__(self, rounds):
        super().__init__()
        self.rounds = rounds

    def finished_round(self, record):
        if record.number == self.rounds:
            raise Killed


@pytest.fixture(autouse=True)
def _save_every_round(monkeypatch):
    monkeypatch.setattr(CheckpointStore, "is_due", lambda *_: True)


def assert_resumes(unbroken, corpus, settings, new_store, stops):
    """Kill the training after each of the rounds `stops`, let it finish, and compare it with the unbroken one."""
    for stop in stops:
        with pytest.raises(Killed):
            train(corpus, 6, settings, KilledAfter(stop), new_store())
    resumed = train(corpus, 6, settings, KilledAfter(stops[-1]), new_store())  # so that round must not run again
    assert resumed.resumed_after == stops[-1]
    assert without_times(resumed.history) == without_times(unbroken.history)
    np.testing.assert_array_equal(resumed.topics.weights(), unbroken.topics.weights())


def without_times(history):
    return [replace(record, seconds=0) for record in history]


def test_a_training_on_growing_samples_resumes_to_the_same_result(local_corpus, large_planted, tmp_path):
    corpus = local_corpus(large_planted[0])
    settings = validate({"model": "lda"})
    folder = LocalLocation.of(str(tmp_path))
    unbroken = train(corpus, 6, settings, Progress())
    assert_resumes(unbroken, corpus, settings, lambda: CheckpointStore(None, folder), stops=(1, 4, 12))


@pytest.mark.parametrize(("model", "stops"), [("lda-vb", (3,)), ("lda-gibbs", (9, 14))])
def test_a_training_with_a_state_resumes_to_the_same_result(spark, local_corpus, tmp_path, monkeypatch, model, stops):
    monkeypatch.setattr(gibbs, "GIBBS", replace(gibbs.GIBBS, max_tokens_from_clusters=0))  # so it starts from `lda`
    bags, _ = planted(documents=300)
    settings = validate({"model": model})
    folder = locate(spark, str(tmp_path))
    unbroken = train(local_corpus(bags), 6, settings, Progress())
    with corpus_of(spark, bags) as corpus:
        assert_resumes(unbroken, corpus, settings, lambda: CheckpointStore(spark, folder), stops)
