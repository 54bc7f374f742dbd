"""What the EM loop and inference need from a kind of topic model, such as PLSA or variational LDA.

Expectation-maximisation (EM) improves topics in rounds. A round's *E-step* shares the documents' tokens among the
present topics, and sums the shares into *statistics*. Its *M-step* makes the next topics from those sums.

A training passes through three phases, and a model may run its E-step differently in each:

- *forming*: on the first sample of the corpus, while the topics take shape;
- *refining*: on each larger sample after that;
- *closing*: a round or two on every document, the held-out ones included.

To add a model, subclass `TopicModel`, list it in `algorithms.TOPIC_MODELS`, and allow its name in `Settings.model`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

from sparktopics.kernels.csr import CSR
from sparktopics.topics.rounds import PartitionState, RoundParams

if TYPE_CHECKING:
    from sparktopics.topics.model import Topics

#: The parameters of a model's E-step kernel.
Params = TypeVar("Params")
#: A named tuple of int64 arrays that add up over partitions. Its field `documents` counts the documents seen.
Stats = TypeVar("Stats")


class ScheduleParams(NamedTuple):
    """How the EM loop paces a model's rounds, at standard effort.

    Attributes:
        patience: How many rounds in a row without progress end the forming.
        warm_up: How many first rounds are not judged, because their perplexity says nothing of progress yet.
        training_beta: Further pseudo-counts per term while training, which let terms change topic.
        momentum: The share of a round's move that is made again before the next round.
    """

    patience: int
    warm_up: int = 0
    training_beta: float = 0.0
    momentum: float = 0.0


@dataclass(frozen=True)
class TopicModel(ABC, Generic[Params, Stats]):
    """One kind of topic model: its E-step, its M-step and its inference. What it learns is a `Topics`.

    Attributes:
        topic_count: K, the number of topics.
        is_thorough: Whether `training.effort` asks for a better fit at more cost.
    """

    topic_count: int
    is_thorough: bool = False

    #: The value of `Settings.model` and of `Topics.kind`.
    name: ClassVar[str]
    schedule: ClassVar[ScheduleParams]
    #: The class of what `e_step` yields last, by which sums that have crossed the network get their names back.
    statistics_type: ClassVar[type]
    #: Whether each document carries a state from one round to the next. Such a model trains on no samples.
    keeps_state: ClassVar[bool] = False
    #: Whether each worker holds a whole table of terms x topics.
    has_dense_tables: ClassVar[bool] = False
    #: Whether alpha is added to a document's expected tokens to give its posterior mean mixture.
    mixtures_include_prior: ClassVar[bool] = True

    @property
    @abstractmethod
    def forming(self) -> Params:
        """The E-step's parameters while the topics take shape."""

    @property
    def refining(self) -> Params:
        """The E-step's parameters on the samples after the first."""
        return self.forming

    def closing(self, params: Params) -> list[Params]:
        """Return the E-step's parameters for each closing round, given those of the phase before."""
        return [params]

    def refitting(self, params: Params) -> Params:
        """Adapt `forming` or `refining` to a refit, whose topics have formed already."""
        return params

    def starts_from(self, tokens: int) -> TopicModel | None:
        """Return a quicker model that should form the topics first on a corpus of so many tokens, or None."""
        return None

    @abstractmethod
    def e_step(
        self, partitions: Iterable[PartitionState], topics: Topics, params: RoundParams
    ) -> Iterator[PartitionState | Stats]:
        """Run the E-step on one task's documents. It changes nothing in place, so a task may run twice.

        Args:
            partitions: The documents, with their state from the last round.
            topics: The present topics.
            params: What else this round's E-step depends on.

        Yields:
            Each partition with its new state, if the model `keeps_state`. Then the statistics of them all.
        """

    @abstractmethod
    def m_step(self, topics: Topics, statistics: Stats) -> Topics:
        """Return the next topics, from the whole corpus's statistics under `topics`."""

    def bound(self, topics: Topics, blend: float, statistics: Stats) -> float | None:
        """Return the lower bound per token that EM raises, or None if the model has none.

        `statistics` must have been gathered under `topics` and `blend`.
        """
        return None

    @abstractmethod
    def infer(self, topics: Topics, bags: CSR) -> CSR:
        """Return the expected tokens per topic (D x K) of documents with the term counts `bags` (D x W)."""
