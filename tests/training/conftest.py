"""A corpus held in this process, so that the EM loop and the models can be tested without Spark."""

from contextlib import contextmanager, nullcontext
from dataclasses import replace

import numpy as np
import pytest
from corpora import planted, rows_of

from sparktopics.config.sources import validate
from sparktopics.corpus.blocks import Block, Corpus, join_blocks, stack_blocks
from sparktopics.progress import Progress
from sparktopics.topics.vocabulary import Documents, Vocabulary
from sparktopics.training import trainer


class LocalCorpus(Corpus):
    """Its `blocks` are a list, with one block for each partition. One task gets them all."""

    def sample(self, share):
        return stack_blocks([block.below(share) for block in self.blocks])

    def sum_blocks(self, summarise):
        return summarise(self.blocks)

    def sum_blocks_with(self, summarise, shared):
        return summarise(self.blocks, shared)

    @contextmanager
    def cached_sample(self, share):
        blocks = [block.below(share) for block in self.blocks]
        yield replace(self, blocks=blocks, documents=sum(block.size for block in blocks))

    def with_state(self):
        return nullcontext(LocalStatefulCorpus([join_blocks([block])[0] for block in self.blocks]))


class LocalStatefulCorpus:
    lineage_rounds = 0

    def __init__(self, partitions):
        self.partitions = partitions

    def advance(self, step, shared):
        *self.partitions, sums = step(self.partitions, shared)
        return sums


@pytest.fixture
def local_corpus(monkeypatch):
    """Makes a `LocalCorpus` of dense counts, in the two partitions that `corpora.corpus_of` would make."""
    monkeypatch.setattr(trainer, "check_size", lambda *_: None)  # it asks Spark for its memory

    def make(bags, labels=None):
        size = len(bags)
        documents = Documents(rows_of(bags), bags.sum(1), np.zeros(size, np.float32), np.zeros(size, np.int8))
        whole = Block(documents, np.arange(size) / size, np.full(size, -1) if labels is None else labels)
        blocks = [whole.take(np.arange(first, size, 2)) for first in range(2)]
        terms = [str(term) for term in range(bags.shape[1])]
        vocabulary = Vocabulary(terms, terms, (bags > 0).sum(0), bags.sum(0) + 1, [], size)
        classes = () if labels is None else tuple(map(str, np.unique(labels)))
        return LocalCorpus(blocks, vocabulary, size, np.count_nonzero(bags), int(bags.sum()), classes)

    return make


@pytest.fixture
def train_locally(local_corpus):
    """Trains so many topics on dense counts, without Spark."""

    def train(bags, count, settings=None):
        return trainer.train(local_corpus(bags), count, validate(settings or {}), Progress())

    return train


@pytest.fixture(scope="session")
def large_planted():
    """The counts and topics of a corpus that is large enough for its topics to be formed on a sample."""
    return planted(documents=50_000, terms=100, topics=4, length=20)
