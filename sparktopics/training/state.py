"""What the EM loop carries from round to round, and what a finished training returns."""

from dataclasses import dataclass, replace

from sparktopics.progress import Round
from sparktopics.topics.model import Topics


@dataclass(frozen=True)
class EMState:
    """The state of a training between two rounds.

    Attributes:
        topics: The present topics.
        previous: The topics before the last round, from which momentum takes its direction.
        history: A record of each round so far.
    """

    topics: Topics
    previous: Topics
    history: tuple[Round, ...] = ()

    @staticmethod
    def starting_at(topics: Topics) -> "EMState":
        """Return the state before the first round."""
        return EMState(topics, previous=topics)

    @property
    def rounds(self) -> int:
        """How many rounds have been run."""
        return len(self.history)

    def after_round(self, topics: Topics, record: Round) -> "EMState":
        """Return the state after one more round, which gave `topics`."""
        return EMState(topics, previous=self.topics, history=(*self.history, record))

    def rescaled(self, tokens: float) -> "EMState":
        """Scale the topics' counts to add up to `tokens`, as they must be on the scale of what the next round sees."""
        counts = self.topics.counts
        factor = tokens / max(self.topics.tokens.sum(), 1.0)
        return replace(self, topics=replace(self.topics, counts=counts.with_data(counts.data * factor)))

    def for_model(self, name: str) -> "EMState":
        """Hand the topics over to the topic model called `name`."""
        return replace(self, topics=replace(self.topics, kind=name))


@dataclass(frozen=True)
class TrainingResult:
    """The outcome of a training or a refit.

    Attributes:
        topics: The trained topics.
        converged: Whether perplexity had settled when the rounds ended.
        history: A record of each round.
        resumed_after: How many of those rounds came from a checkpoint; None if there was none.
    """

    topics: Topics
    converged: bool
    history: list[Round]
    resumed_after: int | None
