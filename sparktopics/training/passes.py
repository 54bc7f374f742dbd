"""A round's pass over the documents: broadcast the topics, run the E-step on each partition, and add up.

There are two kinds, for models whose documents keep a state between rounds and for those whose documents do not.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from typing_extensions import override

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.corpus.stateful import StatefulCorpus
from sparktopics.corpus.summing import Sums
from sparktopics.topics.interface import TopicModel
from sparktopics.topics.model import Topics
from sparktopics.topics.rounds import PartitionState, RoundParams
from sparktopics.training.checkpoint import CHECKPOINTS, Checkpoint, CheckpointStore
from sparktopics.training.state import EMState

#: The lineage of the documents' state is cut after this many rounds, so a lost executor's documents are brought back
#: by replaying no more. Higher saves the state less often, and keeps more broadcasts on the executors.
ROUNDS_PER_CHECKPOINT = 16


class Pass(ABC):
    """The documents that some rounds train on, as the EM loop sees them.

    Attributes:
        count: How many documents there are, the held-out ones included.
    """

    count: int

    @abstractmethod
    def e_step(self, model: TopicModel, topics: Topics, params: RoundParams) -> Any:
        """Run the model's E-step on every partition, under `topics` and `params`, and return the summed statistics."""

    @abstractmethod
    def checkpoint_if_due(self, store: CheckpointStore | None, state: EMState) -> None:
        """After a round, save `state` and whatever the documents remember, if it is time to and there is a store."""

    @abstractmethod
    def resume(self, store: CheckpointStore, checkpoint: Checkpoint) -> None:
        """Give the documents back what they remembered when `checkpoint` was written to `store`."""


@contextmanager
def open_pass(corpus: Corpus, model: TopicModel) -> Iterator[Pass]:
    """Yield the kind of pass over `corpus` that `model` needs, and release what it holds afterwards."""
    if model.keeps_state:
        with corpus.with_state() as stateful:
            yield StatefulPass(stateful, corpus.documents)
    else:
        yield StatelessPass(corpus)


class StatelessPass(Pass):
    """A pass over documents that every round fits afresh."""

    def __init__(self, corpus: Corpus) -> None:
        self.count = corpus.documents
        self._corpus = corpus

    @override
    def e_step(self, model: TopicModel, topics: Topics, params: RoundParams) -> Any:
        def summarise(blocks: Iterable[Block], topics: Topics) -> Sums:
            partitions = (PartitionState(block.documents.bags, block.sample_keys) for block in blocks)
            (statistics,) = model.e_step(partitions, topics, params)
            return statistics

        return model.statistics_type(*self._corpus.sum_blocks_with(summarise, topics))

    @override
    def checkpoint_if_due(self, store: CheckpointStore | None, state: EMState) -> None:
        if store and store.is_due(CHECKPOINTS.min_seconds):
            store.write(state)

    @override
    def resume(self, store: CheckpointStore, checkpoint: Checkpoint) -> None:
        pass  # the documents remember nothing


class StatefulPass(Pass):
    """A pass over documents whose state each round advances."""

    def __init__(self, corpus: StatefulCorpus, count: int) -> None:
        self.count = count
        self._corpus = corpus

    @override
    def e_step(self, model: TopicModel, topics: Topics, params: RoundParams) -> Any:
        return model.statistics_type(*self._corpus.advance(partial(model.e_step, params=params), topics))

    @override
    def checkpoint_if_due(self, store: CheckpointStore | None, state: EMState) -> None:
        is_lineage_long = self._corpus.lineage_rounds >= ROUNDS_PER_CHECKPOINT
        if store and (is_lineage_long or store.is_due(CHECKPOINTS.stateful_factor * CHECKPOINTS.min_seconds)):
            state_folder = store.write(state, self._corpus)
            store.restore(self._corpus, state_folder)  # which cuts the lineage
        elif is_lineage_long:
            self._corpus.cut_lineage()

    @override
    def resume(self, store: CheckpointStore, checkpoint: Checkpoint) -> None:
        store.restore(self._corpus, checkpoint.state_folder)
